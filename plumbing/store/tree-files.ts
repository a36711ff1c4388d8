import { posix } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { MIB } from "../base/input.ts";
import type { TreeId } from "./id.ts";
import type { ObjectReader } from "./object-reader.ts";
import { entryAt, parentPath, storedTrees, walkTree } from "./tree.ts";

const LARGEST_TEXT = 8 * MIB;
const MOST_LINKS = 8;

/** One version of a project's files, by their paths from its root. */
export interface TreeFiles {
  /** Without a byte-order mark. Undefined for a folder, and for a file that is missing, forgotten or very large. */
  text(path: string): string | undefined;
  /** Whether a file, link or folder is there. */
  has(path: string): boolean;
  /** Every file and link. */
  paths(): Iterable<string>;
}

/** A link to another file of the tree has that file's text. */
export function filesOf(objects: ObjectReader, tree: TreeId): TreeFiles {
  const trees = storedTrees(objects);
  let paths: string[] | undefined;

  function textAt(path: string, linksLeft: number): string | undefined {
    const entry = entryAt(trees, tree, path);
    if (!entry || entry.kind === "folder" || objects.isForgotten(entry.id)) return undefined;
    if (objects.sizeOf(entry.id)! > LARGEST_TEXT) return undefined;
    const bytes = objects.read(entry.id);
    const text = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8").decode(bytes);
    if (entry.kind === "file") return text;
    const canFollow = linksLeft > 0 && !posix.isAbsolute(text);
    return canFollow ? textAt(posix.join(parentPath(path), text), linksLeft - 1) : undefined;
  }

  function listPaths(): string[] {
    return walkTree(trees, tree).filter(([, { kind }]) => kind !== "folder").map(([path]) => path).toArray();
  }

  return {
    text: (path) => textAt(path, MOST_LINKS),
    has: (path) => entryAt(trees, tree, path) !== undefined,
    paths: () => paths ??= listPaths(),
  };
}
