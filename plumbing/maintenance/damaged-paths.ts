import { ifPossible } from "../base/files.ts";
import type { ObjectId, TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import { childPath, storedTrees } from "../store/tree.ts";

/**
 * For a tree, the paths that cannot be read from it. A folder stands for all that is in it, and "" for the whole tree.
 * `damaged` are the objects that are there but wrong.
 */
export function lossesIn({ objects }: Store, damaged: ReadonlySet<string>): (tree: TreeId) => readonly string[] {
  const known = new Map<TreeId, readonly string[]>();
  const isLost = (id: ObjectId): boolean => damaged.has(id) || ifPossible(() => objects.sizeOf(id)) === undefined;

  function search(tree: TreeId): readonly string[] {
    const node = ifPossible(() => storedTrees(objects)(tree).whole);
    if (!node) return [""];
    return [...node].flatMap(([name, entry]) => {
      if (entry.kind !== "folder") return isLost(entry.id) ? [name] : [];
      return losses(entry.id).map((path) => (path === "" ? name : childPath(name, path)));
    });
  }

  function losses(tree: TreeId): readonly string[] {
    if (!known.has(tree)) known.set(tree, search(tree));
    return known.get(tree)!;
  }
  return losses;
}
