import type { TreeId } from "../../../../plumbing/store/id.ts";
import type { CycleRef, InheritedState, StepRef } from "../state/experiment-state.ts";
import { positionOf } from "../state/position.ts";
import { refuse } from "../state/refusals.ts";
import { pinsWith } from "./adopt.ts";
import { pinEntryTests } from "./checks-in-force.ts";
import { howToGoOn, requireNotWaiting } from "./guidance.ts";
import type { MoveDraft } from "./move-draft.ts";

interface Reapplied {
  readonly tree: TreeId;
  readonly gitHead: string | null;
  readonly pinned: TreeId | null;
  readonly conflicts: readonly string[];
}

/** Follows the direction that a failure recorded. The driver then returns the files to the new baseline. */
export function revisit(draft: MoveDraft): void {
  requireNotWaiting(draft);
  const position = positionOf(draft);
  if (position.at !== "revisit-declared") {
    throw refuse(
      "no-revisit",
      'No revisit has been declared. It takes a Report with "verdict: failure" first.',
      howToGoOn(draft),
    );
  }

  const { target, from } = position;
  const isCycle = target.startsWith("cycle:");
  if (isCycle) draft.requireClean("A Cycle revisit");
  const node = isCycle ? draft.cycleAt(target as CycleRef) : draft.stepAt(target as StepRef);
  const earlier = node!.closed!.inherited;

  const { tree, gitHead, pinned, conflicts } = reapplyAdoptions(draft, earlier);
  const inherited = { ...earlier, pinned, adoptions: draft.project.counts.adoptions };
  const doubts = draft.cycle.lastRun?.proof?.doubts ?? [];
  const installed = doubts.filter(({ kind }) => kind === "dependencies-edited").flatMap(({ paths }) => paths);
  draft.emit("revisit.made", {
    target,
    from,
    footing: inherited,
    conflicts,
    ...(installed.length > 0 && { installed }),
  }, [earlier.baseline.tree, pinned]);
  draft.moveBaselineTo(tree, gitHead);
  // Checks that an amendment added stay in force, although the target may be from before anything was pinned.
  if (!isCycle) pinEntryTests(draft);
}

/** What people changed from outside is not part of the failed attempt, so it comes along. */
function reapplyAdoptions(draft: MoveDraft, earlier: InheritedState): Reapplied {
  let { baseline: { tree, gitHead }, pinned } = earlier;
  const conflicts = new Set<string>();
  for (let number = earlier.adoptions + 1; number <= draft.project.counts.adoptions; number++) {
    const { before, after, repinned, commits } = draft.adoptionAt(number);
    const result = draft.ask("reapply", { onto: tree, before, after });
    [tree, gitHead] = [result.tree, commits.to];
    result.conflicts.forEach((path) => conflicts.add(path));
    pinned &&= pinsWith(draft, pinned, { after, repinned });
  }
  return { tree, gitHead, pinned, conflicts: [...conflicts] };
}
