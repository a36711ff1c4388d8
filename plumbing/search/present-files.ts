import { requireReadable, scannedTrees } from "../scan/scan.ts";
import type { TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import type { TreeSource } from "../store/tree.ts";
import { type IsKnown, presentTree } from "../watch/present.ts";

export interface PresentFiles {
  readonly tree: TreeId;
  readonly trees: TreeSource;
}

/** What a snapshot would hold now. Nothing is stored. */
export async function presentFiles(store: Store, isKnown?: IsKnown): Promise<PresentFiles> {
  const scan = requireReadable(await presentTree(store, isKnown));
  return { tree: scan.tree, trees: scannedTrees(scan, store) };
}
