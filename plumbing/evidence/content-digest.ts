import { dirname } from "node:path";
import { ifPossible } from "../base/files.ts";
import { sha256, type TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import { ancestorsOf, childPath, EMPTY_TREE, portableKind, storedTrees, type TreeSource } from "../store/tree.ts";

const MOST_REMEMBERED = 50_000;

/**
 * A digest of what any faithful copy of the tree has: paths, bytes, executable bits and link targets. Other mode bits
 * and empty folders are left out, because a git clone has neither. A folder's digest is the SHA-256 of
 * `KIND DIGEST<tab>NAME<nul>` for each entry, so `known` can spare the folders that were seen before.
 */
export function contentDigest(
  trees: TreeSource,
  tree: TreeId,
  without: readonly string[] = [],
  known: Map<TreeId, string> = new Map(),
): string {
  const omitted = new Set(without);
  const holders = new Set(without.flatMap((path) => ["", ...ancestorsOf(path)]));

  function digestOfFolder(id: TreeId, folder: string): string {
    const isWhole = !holders.has(folder);
    if (isWhole && known.has(id)) return known.get(id)!;

    let records = "";
    for (const [name, entry] of trees(id)) {
      const path = childPath(folder, name);
      if (entry.kind !== "folder" && !omitted.has(path)) {
        records += `${portableKind(entry)} ${entry.id}\t${name}\0`;
      }
      const inner = entry.kind === "folder" ? digestOfFolder(entry.id, path) : EMPTY_TREE;
      if (inner !== EMPTY_TREE) records += `folder ${inner}\t${name}\0`;
    }
    const digest = sha256(records);
    if (isWhole) known.set(id, digest);
    return digest;
  }
  return digestOfFolder(tree, "");
}

/** The content digest of a stored tree, at a cost that follows what changed since the last one. */
export function storedContentDigest(store: Store, tree: TreeId, without: readonly string[]): string {
  const file = store.cached("content-digests");
  const [checksum, text = ""] = ifPossible(() => Deno.readTextFileSync(file))?.split("\n") ?? [];
  const pairs: [TreeId, string][] = checksum === sha256(text) ? JSON.parse(text) : [];
  const known = new Map(pairs.length > MOST_REMEMBERED ? [] : pairs);
  const digest = contentDigest(storedTrees(store.objects), tree, without, known);

  if (known.size !== pairs.length) {
    const updated = JSON.stringify([...known]);
    ifPossible(() => {
      Deno.mkdirSync(dirname(file), { recursive: true });
      Deno.writeTextFileSync(file, `${sha256(updated)}\n${updated}`);
    });
  }
  return digest;
}
