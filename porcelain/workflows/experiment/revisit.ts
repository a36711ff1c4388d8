import type { Deliberation } from "./deliberation.ts";
import { guidanceFor, outOfOrder } from "./guidance.ts";
import type { CycleRef, StepRef } from "./model.ts";
import { positionOf } from "./position.ts";
import { refuse } from "./refusals.ts";

/** Follows the direction that a failure recorded. The driver then returns the files to the new baseline. */
export function revisit(draft: Deliberation): void {
  const position = positionOf(draft);
  if (position.at === "waiting") throw outOfOrder(draft, "");
  if (position.at !== "revisit-declared") {
    throw refuse(
      "no-revisit",
      'No revisit has been declared. It takes a Report with "verdict: failure" first.',
      `${guidanceFor(draft).advice} For the form, run: gil next`,
    );
  }

  const { target, from } = position;
  const isCycle = target.startsWith("cycle:");
  if (isCycle) draft.requireClean("A Cycle revisit");
  const { footing } = (isCycle ? draft.cycleAt(target as CycleRef) : draft.stepAt(target as StepRef))!.closed!;

  // What people changed from outside is not part of the failed attempt, so it comes along.
  const adoptions = draft.project.counts.adoptions;
  let { baseline: { tree, gitHead }, pinned } = footing;
  const conflicts = new Set<string>();
  for (let number = footing.adoptions + 1; number <= adoptions; number++) {
    const { before, after, repinned, commits } = draft.adoptionAt(number);
    const result = draft.ask("reapply", { onto: tree, before, after });
    [tree, gitHead] = [result.tree, commits.to];
    result.conflicts.forEach((path) => conflicts.add(path));
    if (pinned && repinned.length > 0) {
      pinned = draft.ask("graft", { onto: pinned, from: after, paths: repinned, lenient: true });
    }
  }

  draft.emit("revisit.made", { target, from, footing: { ...footing, pinned, adoptions }, conflicts: [...conflicts] }, [
    footing.baseline.tree,
    pinned,
  ]);
  draft.moveBaselineTo(tree, gitHead);
}
