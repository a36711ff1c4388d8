import { Refusal } from "../cli/refusal.ts";
import { exists, removeAll } from "../store/files.ts";
import type { TreeId } from "../store/id.ts";
import { acquireLock } from "../store/lock.ts";
import type { Store } from "../store/store.ts";
import { shieldFromGit } from "./git-shield.ts";
import { recoverRestore } from "./restore.ts";
import { lastRestore, recordSave } from "./saves.ts";
import { requireReadable, type Scan, scanFolder, scanProject } from "./scan.ts";

const PATIENCE_MS = 15_000;

function lockWorktree(store: Store): Promise<Disposable> {
  store.db.objectLock.share();
  return acquireLock(store.kept("lock"), store.place, PATIENCE_MS);
}

/** Once damage has been seen, no file is taken to be stored already. Storing each again heals what it can. */
async function storeTree(store: Store): Promise<Scan> {
  if (exists(store.damageNote)) {
    await scanFolder(store.root, { into: store, progress: store.place.progress });
    removeAll(store.damageNote);
  }
  return requireReadable(await scanProject(store, true));
}

async function storeTreeAfter(store: Store, rolledBackTo: TreeId | undefined): Promise<Scan> {
  const scan = await storeTree(store);
  if (rolledBackTo && rolledBackTo !== scan.tree) {
    recordSave(store, scan.tree, "recovery", "edited after a restore was interrupted");
  }
  return scan;
}

/**
 * Runs `body` on a stored snapshot of the working tree, holding the project's lock, after any interrupted restore has
 * been dealt with. Everything that changes the working tree happens inside this. If `body` meets damage before it has
 * begun a restore, it is run once more on a healed snapshot.
 */
export async function withWorktree<Result>(
  store: Store,
  body: (scan: Scan) => Promise<Result> | Result,
): Promise<Result> {
  using _lock = await lockWorktree(store);
  shieldFromGit(store);
  const scan = await storeTreeAfter(store, recoverRestore(store));
  const stageBefore = lastRestore(store)?.stage;
  try {
    return await body(scan);
  } catch (error) {
    const isDamage = error instanceof Refusal && error.code === "integrity";
    if (!isDamage || lastRestore(store)?.stage !== stageBefore) throw error;
    store.noteDamage();
    return await body(await storeTree(store));
  }
}

export function captureTree(store: Store): Promise<Scan> {
  return withWorktree(store, (scan) => scan);
}

/** Deals with an interrupted restore, and otherwise stores nothing. */
export async function settleWorktree(store: Store): Promise<void> {
  using _lock = await lockWorktree(store);
  const rolledBackTo = recoverRestore(store);
  if (rolledBackTo) await storeTreeAfter(store, rolledBackTo);
}
