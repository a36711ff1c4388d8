import { sha256 } from "../../../plumbing/store/id.ts";
import { exists } from "../../../plumbing/store/files.ts";
import { sleep, tryLock } from "../../../plumbing/store/lock.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { commandLine } from "./location.ts";
import { refuse } from "./refusals.ts";

const POLL_MS = 10;

/** Named by digest, because some file systems do not tell `a` from `A`. */
function lockFile(store: Store, runId: string): string {
  return store.kept("runs", `${sha256(runId).slice(0, 32)}.lock`);
}

/** The lock dies with its owner, so this cannot be stale. */
export function hasOwner(store: Store, runId: string): boolean {
  if (!exists(lockFile(store, runId))) return false;
  using probe = tryLock(lockFile(store, runId), "shared");
  return probe === undefined;
}

/** Makes this process the run's one owner. */
export async function own(store: Store, runId: string): Promise<Disposable> {
  Deno.mkdirSync(store.kept("runs"), { recursive: true });
  // A reader holds the lock for an instant when it looks for an owner, and is not one.
  while (!hasOwner(store, runId)) {
    const lock = tryLock(lockFile(store, runId));
    if (lock) return lock;
    await sleep(POLL_MS);
  }
  throw refuse(
    "live-owner",
    `Run ${runId} is being run by another process.`,
    `Wait for it, or stop it with: ${commandLine(store, "cancel", runId)}`,
  );
}

export async function ownerGoneWithin(store: Store, runId: string, milliseconds: number): Promise<boolean> {
  const deadline = performance.now() + milliseconds;
  while (hasOwner(store, runId)) {
    if (performance.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}
