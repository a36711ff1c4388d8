import { requireReadable, scannedTrees } from "../scan/scan.ts";
import type { TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import type { TreeSource } from "../store/tree.ts";
import { currentTree, type IsKnown } from "../watch/current-tree.ts";

export interface CurrentFiles {
  readonly tree: TreeId;
  readonly trees: TreeSource;
}

/** What a snapshot would hold now. Nothing is stored. */
export async function currentFiles(store: Store, isKnown?: IsKnown): Promise<CurrentFiles> {
  const scan = requireReadable(await currentTree(store, isKnown));
  return { tree: scan.tree, trees: scannedTrees(scan, store) };
}
