import { damaged } from "../cli/failure.ts";
import { decode, decodeExactly, encode } from "../cli/text.ts";
import type { ObjectId, TreeId } from "./id.ts";
import type { ObjectReader } from "./object-reader.ts";

export type Kind = "file" | "link" | "folder";

/** A file's id names its bytes and a link's its target. */
export interface Leaf {
  readonly kind: "file" | "link";
  readonly mode: number;
  readonly id: ObjectId;
}

export interface Folder {
  readonly kind: "folder";
  readonly mode: number;
  readonly id: TreeId;
}

export type Entry = Leaf | Folder;

/** One folder's entries by name. */
export type TreeNode = ReadonlyMap<string, Entry>;

export type TreeSource = (id: TreeId) => TreeNode;

export const LINK_MODE = 0o777;
export const EMPTY_TREE = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855" as TreeId;

const RECORD = /^([0-7]{4}) (file|link|folder) ([0-9a-f]{64})\t((?!\.\.?$)[^/]+)$/;

export function describeEntry({ mode, kind, id }: Entry): string {
  return `${mode.toString(8).padStart(4, "0")} ${kind} ${id}`;
}

/** `MODE TYPE ID<tab>NAME<nul>` for each entry, ordered by the UTF-16 code units of the names. */
export function encodeNode(node: TreeNode): Uint8Array {
  return encode([...node.keys()].sort().map((name) => `${describeEntry(node.get(name)!)}\t${name}\0`).join(""));
}

export function startsLikeNode(bytes: Uint8Array): boolean {
  return RECORD.test(decode(bytes.subarray(0, Math.max(0, bytes.indexOf(0)))));
}

/** Takes only what `encodeNode` can give, so that two ids never stand for one folder. */
export function decodeNode(bytes: Uint8Array): Map<string, Entry> {
  const node = new Map<string, Entry>();
  const records = decodeExactly(bytes)?.split("\0");
  if (records?.pop() !== "") throw damaged("a tree is cut short, or is not text.");
  let previous = "";
  for (const record of records) {
    const match = RECORD.exec(record);
    if (!match || match[4] <= previous) throw damaged("a tree holds a malformed entry.");
    previous = match[4];
    node.set(match[4], { mode: parseInt(match[1], 8), kind: match[2], id: match[3] } as Entry);
  }
  return node;
}

const ENTRIES_REMEMBERED = 200_000;
const SOURCES = new WeakMap<ObjectReader, TreeSource>();

function rememberingSource(objects: ObjectReader): TreeSource {
  const nodes = new Map<TreeId, TreeNode>();
  let entries = 0;
  return (id) => {
    const known = id === EMPTY_TREE ? new Map() : nodes.get(id);
    if (known) return known;
    const node = decodeNode(objects.read(id));
    if ((entries += node.size) > ENTRIES_REMEMBERED) {
      nodes.clear();
      entries = node.size;
    }
    nodes.set(id, node);
    return node;
  };
}

/** One source for each open store, so that a node is decoded once however many steps look at it. */
export function storedTrees(objects: ObjectReader): TreeSource {
  if (!SOURCES.has(objects)) SOURCES.set(objects, rememberingSource(objects));
  return SOURCES.get(objects)!;
}

export function childPath(folder: string, name: string): string {
  return folder === "" ? name : `${folder}/${name}`;
}

export function parentPath(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The folders above a path, nearest first, without the root. */
export function* ancestorsOf(path: string): Generator<string> {
  for (let folder = parentPath(path); folder !== ""; folder = parentPath(folder)) yield folder;
}

/** Whether `path` is `scope` or lies below it. The root, "", covers everything. */
export function covers(scope: string, path: string): boolean {
  return scope === "" || path === scope || path.startsWith(`${scope}/`);
}

export function entryAt(trees: TreeSource, root: TreeId, path: string): Entry | undefined {
  let entry: Entry | undefined = { kind: "folder", mode: 0o755, id: root };
  for (const name of path === "" ? [] : path.split("/")) {
    entry = entry?.kind === "folder" ? trees(entry.id).get(name) : undefined;
  }
  return entry;
}

/** Every path in the tree, each folder before its contents. */
export function* walkTree(trees: TreeSource, id: TreeId, folder: string = ""): Generator<[string, Entry]> {
  for (const [name, entry] of trees(id)) {
    const path = childPath(folder, name);
    yield [path, entry];
    if (entry.kind === "folder") yield* walkTree(trees, entry.id, path);
  }
}

export function leafOf(entry: Entry | undefined): Leaf | undefined {
  return entry?.kind === "folder" ? undefined : entry;
}

/** All of a leaf's kind and mode that survives a trip through git. */
export function portableKind({ kind, mode }: Leaf): "file" | "executable" | "link" {
  return kind === "file" && mode & 0o100 ? "executable" : kind;
}

export function isSameContent(a: Leaf | undefined, b: Leaf | undefined): boolean {
  return a && b ? a.id === b.id && portableKind(a) === portableKind(b) : a === b;
}
