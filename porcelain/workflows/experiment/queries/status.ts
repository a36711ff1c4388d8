import { gitHead } from "../../../../plumbing/git/repository.ts";
import type { RestorePoint } from "../../../../plumbing/restore/return-to.ts";
import { findSave, lastRestore } from "../../../../plumbing/restore/saves.ts";
import { isConfined } from "../../../../plumbing/sandbox/process/events.ts";
import { differencesSince } from "../../../../plumbing/scan/changes-since.ts";
import type { Snapshot } from "../../../../plumbing/scan/scan.ts";
import { hiddenBy } from "../../../../plumbing/scan/walk.ts";
import type { Store } from "../../../../plumbing/store/store.ts";
import { changesOf } from "../../../../plumbing/store/tree-diff.ts";
import { covers, EMPTY_TREE } from "../../../../plumbing/store/tree.ts";
import { currentTree } from "../../../../plumbing/watch/current-tree.ts";
import type { ChainView, CycleView, Status, StepView, WorldView } from "../../../view/status.ts";
import { guidanceFor } from "../rules/guidance.ts";
import { approvalBy, type Chain, type Cycle, type Journey, type Step } from "../state/journey.ts";
import { lookAt } from "../state/look.ts";
import { isVerifying, positionOf } from "../state/position.ts";
import { repeatsAt } from "./repeats.ts";

export function chainView({ ref, report, goal, verdict }: Chain): ChainView {
  const approval = goal && approvalBy(goal.channel);
  return {
    ref,
    status: report ? "closed" : "open",
    goal: goal?.statement ?? null,
    approval,
    comment: goal?.comment ?? null,
    verdict,
  };
}

export function cycleView({ ref, kind, closed, parent, revisitFrom, verdict, assurance }: Cycle): CycleView {
  return { ref, kind, status: closed ? "closed" : "open", parent, revisitFrom, verdict, assurance };
}

export function stepView({ ref, kind, closed, parent, revisitFrom }: Step): StepView {
  return { ref, kind, status: closed ? "closed" : "open", parent, revisitFrom };
}

/** The experiment's baseline, or else the last save. */
export function baselineOf(store: Store, journey: Journey): RestorePoint | undefined {
  return journey.isStarted ? journey.footing.baseline : findSave(store);
}

function worldView(store: Store, scan: Snapshot, baseline: RestorePoint | undefined): WorldView {
  const tree = baseline?.tree ?? EMPTY_TREE;
  const { unreadable } = scan;
  const changes = changesOf(differencesSince(store, tree, scan));
  const unexpected = scan.leftAlone.filter(({ reason }) => reason !== "ignored" && reason !== "repository");
  return {
    world: unreadable.length > 0 ? "unknown" : changes.length > 0 ? "dirty" : "clean",
    baseline: baseline?.ref ?? null,
    changes: changes.filter(({ path }) => !unreadable.some((each) => covers(hiddenBy(each), path))),
    leftAlone: unexpected.map(({ path, reason }) => ({ path, reason })),
    unreadable,
    unfinishedRestore: lastRestore(store)?.isFinished === false,
  };
}

function hasHeadMoved(store: Store, { footing: { baseline } }: Journey): boolean {
  return baseline.gitHead !== null && gitHead(store.root) !== baseline.gitHead;
}

/** Call it inside the read that gave the journey. */
export function statusFrom(store: Store, journey: Journey, scan: Snapshot): Status {
  const position = positionOf(journey);
  const world = worldView(store, scan, baselineOf(store, journey));
  const { advice, next } = guidanceFor(journey);
  const isStray = journey.isStarted && world.world === "dirty" && !isVerifying(position) && position.at !== "waiting";
  const cycle = journey.isStarted ? journey.cycle : undefined;
  const step = cycle && !cycle.closed ? journey.step : undefined;
  // After a revisit to Define, the run on entry is again the one that describes the baseline.
  const run = [cycle?.lastRun, cycle?.entryRun].find((each) =>
    each && each.report.tree === journey.footing.baseline.tree
  );
  return {
    chain: cycle ? chainView(journey.chain) : null,
    cycle: cycle ? cycleView(cycle) : null,
    step: step ? stepView(step) : null,
    will: step && !step.closed ? step.will : null,
    checks: run?.report ?? null,
    ...repeatsAt(journey, step),
    asides: cycle && !cycle.closed ? cycle.asides : [],
    ...world,
    committedInVerify: isVerifying(position) && world.world === "dirty" && hasHeadMoved(store, journey),
    unconfined: !isConfined(store),
    waitingFor: position.at === "waiting" ? "approval" : null,
    next: isStray ? ["gil restore", 'gil adopt -m "REASON"', ...next] : next,
    advice: isStray ? `Files changed outside Verify: put them aside or adopt them. ${advice}` : advice,
  };
}

/** Records nothing, and never waits for a lock. */
export async function statusOf(store: Store): Promise<Status> {
  const scan = await currentTree(store);
  return lookAt(store, (journey) => statusFrom(store, journey, scan));
}
