import type { Store } from "../store/store.ts";
import type { Snapshot } from "../worktree/scan.ts";
import { withWorktree } from "../worktree/worktree.ts";

/** Like `withWorktree`, for a `body` that only records the stored tree and changes no file. */
export function withPresentTree<Result>(
  store: Store,
  body: (snapshot: Snapshot) => Promise<Result> | Result,
): Promise<Result> {
  return withWorktree(store, body);
}
