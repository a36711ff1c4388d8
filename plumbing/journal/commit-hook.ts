/** The seam at which tests make a journal write fail. It imports no code, so that it can be loaded beside the bundle. */
import type { Store } from "../store/store.ts";
import type { JournalEvent } from "./stream.ts";

/** Stands around the commit that would make these events real. It must call `commit`, or throw. */
export type CommitHook = (events: readonly JournalEvent[], commit: () => void) => void;

/** The key of `globalThis` under which a program that loads gil puts its hook. */
export const COMMIT_HOOK: unique symbol = Symbol.for("gil.journal.commitHook");

export function hookCommit({ db }: Store, events: readonly JournalEvent[]): void {
  const hook = (globalThis as { [COMMIT_HOOK]?: CommitHook })[COMMIT_HOOK];
  if (hook) db.commitThrough((commit) => hook(events, commit));
}
