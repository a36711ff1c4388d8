import { type Returned, returnTo } from "../../../plumbing/restore/return-to.ts";
import { withWorktree } from "../../../plumbing/restore/worktree-lock.ts";
import { openStore, type Place } from "../../../plumbing/store/store.ts";
import { lookAt } from "./state/look.ts";
import { refuse } from "./state/refusals.ts";

/** Returns the files to the baseline. The journey does not move. */
export async function restore(place: Place, options: { readonly dryRun?: boolean } = {}): Promise<Returned> {
  using store = openStore(place);
  return await withWorktree(store, (scan) => {
    const baseline = lookAt(store, (journey) => (journey.isStarted ? journey.footing.baseline : undefined));
    if (!baseline) {
      throw refuse(
        "out-of-order",
        "No experiment has been started, so there is no baseline.",
        "Go back to a save with: gil undo",
      );
    }
    return returnTo(store, scan, baseline, { ...options, reason: `before restore to ${baseline.ref}` });
  });
}
