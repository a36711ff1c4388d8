import type { Store } from "../store/store.ts";
import { scanProject, type Snapshot } from "../worktree/scan.ts";

/** The working tree as it is now. Nothing is written to the database. */
export function presentTree(store: Store): Promise<Snapshot> {
  return scanProject(store);
}
