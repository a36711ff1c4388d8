import type { Store } from "../../../../plumbing/store/store.ts";
import { checkStates } from "../../../view/check-state.ts";
import { type Diff, storedDiff } from "../../../view/file-diffs.ts";
import {
  type CycleDetail,
  cycleFold,
  type CycleNode,
  type Setback,
  type Standing,
  type Unfolded,
  type Upcoming,
} from "../../../view/monitor.ts";
import { ACTION, REASON, TARGET_CYCLE } from "../state/grammar.ts";
import { type Cycle, type Journey, numberOf, type Step } from "../state/journey.ts";
import { stepStory } from "./story.ts";

function standingOf({ kind, approval, verdict, assurance }: Cycle): Standing {
  if (kind === "interview") return approval ? "agreed" : "open";
  return verdict === "failure" ? "failed" : assurance ?? "open";
}

/** What a Verify did to the files. */
function diffOf(store: Store, journey: Journey, { kind, closed, parent }: Step): Diff | null {
  if (kind !== "verify" || !closed) return null;
  return storedDiff(store, journey.stepAt(parent)!.closed!.footing.baseline.tree, closed.footing.baseline.tree);
}

function detailOf(store: Store, journey: Journey, cycle: Cycle): CycleDetail {
  const steps = journey.stepsOf(cycle).map((step) => {
    return { ...stepStory(cycle, step), checks: checkStates(step.checks), diff: diffOf(store, journey, step) };
  });
  return { steps, asides: cycle.asides, handoff: cycle.closed?.report.handoff_summary ?? null };
}

export function cycleNode(store: Store, journey: Journey, cycle: Cycle, isUnfolded: Unfolded): CycleNode {
  const number = numberOf(cycle.ref);
  return {
    number,
    chain: numberOf(cycle.chain),
    kind: cycle.kind,
    parent: cycle.parent && numberOf(cycle.parent),
    revisitFrom: cycle.revisitFrom && numberOf(cycle.revisitFrom),
    standing: standingOf(cycle),
    // Each Outcome leaves a lesson, and only a revisit takes its verdict away.
    undoneFailures: cycle.kind === "experiment" ? cycle.lessons.length - (cycle.verdict ? 1 : 0) : 0,
    subject: cycle.subject,
    detail: isUnfolded(cycleFold(number)) ? detailOf(store, journey, cycle) : null,
  };
}

export function upcomingAfter({ ref, closed }: Cycle): Upcoming | null {
  const target = closed?.report[TARGET_CYCLE];
  return target ? { parent: numberOf(target), revisitFrom: numberOf(ref) } : null;
}

function turnAfter(journey: Journey, cycle: Cycle, outcome: Step | undefined): Setback["turn"] {
  if (!outcome) return { kind: "onward" };
  const isMade = journey.project.turn !== null || journey.step?.ref !== outcome.ref;
  if (outcome.closed!.report[ACTION] === "revisit") return { kind: "step", cycle: numberOf(cycle.ref), isMade };
  const upcoming = upcomingAfter(cycle);
  return upcoming ? { kind: "cycle", cycle: upcoming.parent, isMade } : { kind: "undecided" };
}

export function setbackOf(journey: Journey, cycles: readonly Cycle[]): Setback | null {
  const { failures } = journey.project.counts;
  if (failures === 0) return null;
  const { step, hypothesis, lesson } = journey.failureAt(failures);
  const number = numberOf(step);
  if (number < journey.chain.firstCycle) return null;

  const cycle = journey.cycleAt(`cycle:C${number}`)!;
  const [verify, _analysis, last] = [1, 2, 3].map((offset) => journey.stepAfter(step, offset)!);
  const outcome = last.kind === "outcome" ? last : undefined;
  const success = cycles.slice(number - 1).find(({ assurance }) => assurance === "proven" || assurance === "guarded");
  return {
    cycle: number,
    overcomeIn: success ? numberOf(success.ref) : null,
    hypothesis,
    checks: checkStates(verify.checks),
    lesson,
    reason: outcome?.closed?.report[REASON] ?? null,
    turn: turnAfter(journey, cycle, outcome),
  };
}
