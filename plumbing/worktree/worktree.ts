import { acquireLock } from "../store/lock.ts";
import type { Store } from "../store/store.ts";
import { shieldFromGit } from "./git-shield.ts";
import { recoverRestore } from "./restore.ts";
import { recordSave } from "./saves.ts";
import { requireReadable, type Scan, scanProject } from "./scan.ts";

const PATIENCE_MS = 15_000;

/**
 * Runs `body` on a stored snapshot of the working tree, holding the project's lock, after any interrupted restore has
 * been dealt with. Everything that changes the working tree happens inside this.
 */
export async function withWorktree<Result>(
  store: Store,
  body: (scan: Scan) => Promise<Result> | Result,
): Promise<Result> {
  using _lock = await acquireLock(store.kept("lock"), store.place, PATIENCE_MS);
  shieldFromGit(store);
  const rolledBackTo = recoverRestore(store);
  const scan = requireReadable(await scanProject(store, true));
  if (rolledBackTo && rolledBackTo !== scan.tree) {
    recordSave(store, scan.tree, "recovery", "edited after a restore was interrupted");
  }
  return await body(scan);
}

export function captureTree(store: Store): Promise<Scan> {
  return withWorktree(store, (scan) => scan);
}
