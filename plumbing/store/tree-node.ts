import { damaged } from "../base/failure.ts";
import { decode, decodeExactly, encode } from "../base/text.ts";
import type { ObjectId, TreeId } from "./id.ts";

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

const RECORD = /^([0-7]{4}) (file|link|folder) ([0-9a-f]{64})\t((?!\.\.?$)[^/]+)$/;
const TAB = 9;
/** Searching for one name costs about as much as decoding this many bytes. */
const BYTES_PER_SEARCH = 2000;

export function describeEntry({ mode, kind, id }: Entry): string {
  return `${mode.toString(8).padStart(4, "0")} ${kind} ${id}`;
}

export function recordOf(name: string, entry: Entry): string {
  return `${describeEntry(entry)}\t${name}\0`;
}

/** `MODE TYPE ID<tab>NAME<nul>` for each entry, ordered by the UTF-16 code units of the names. */
export function encodeNode(node: TreeNode): Uint8Array {
  return encode([...node.keys()].sort().map((name) => recordOf(name, node.get(name)!)).join(""));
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

/** Where the record that holds this byte begins. */
export function recordStart(node: Uint8Array, within: number): number {
  return within === 0 ? 0 : node.lastIndexOf(0, within - 1) + 1;
}

export function recordEnd(node: Uint8Array, within: number): number {
  return node.indexOf(0, within) + 1 || node.length;
}

export function nameAt(node: Uint8Array, start: number): string {
  return decode(node.subarray(node.indexOf(TAB, start) + 1, recordEnd(node, start) - 1));
}

/** The bytes of a name's record, looked for from `low` on. If it has none, the empty span where that would go. */
export function spanOf(node: Uint8Array, name: string, low: number = 0): { start: number; end: number } {
  for (let high = node.length; low < high;) {
    const start = recordStart(node, (low + high) >> 1);
    const found = nameAt(node, start);
    if (found === name) return { start, end: recordEnd(node, start) };
    if (found < name) low = recordEnd(node, start);
    else high = start;
  }
  return { start: low, end: low };
}

/** A node that is decoded only as far as it is used, because a folder can hold very many entries. */
export class LazyNode implements Iterable<[string, Entry]> {
  #whole?: TreeNode;
  #searches = 0;

  constructor(readonly bytes: Uint8Array) {}

  get(name: string): Entry | undefined {
    if (this.#whole || ++this.#searches * BYTES_PER_SEARCH > this.bytes.length) return this.whole.get(name);
    const { start, end } = spanOf(this.bytes, name);
    return decodeNode(this.bytes.subarray(start, end)).get(name);
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  get whole(): TreeNode {
    return this.#whole ??= decodeNode(this.bytes);
  }

  keys(): MapIterator<string> {
    return this.whole.keys();
  }

  values(): MapIterator<Entry> {
    return this.whole.values();
  }

  [Symbol.iterator](): MapIterator<[string, Entry]> {
    return this.whole.entries();
  }
}
