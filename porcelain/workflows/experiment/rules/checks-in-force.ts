/** Which checks and pins apply at present, and the events that run the checks or move the pins. */
import { parseDuration } from "../../../../plumbing/base/duration.ts";
import type { CheckReport } from "../../../../plumbing/checks/check-report.ts";
import { type Check, describeCheck, parseTarget, shellArgv } from "../../../../plumbing/checks/check.ts";
import type { Pins } from "../../../../plumbing/checks/pins.ts";
import { checkingScripts } from "../../../../plumbing/checks/scripts.ts";
import { itemsOf } from "../../../../plumbing/report/syntax.ts";
import { digestOf } from "../../../../plumbing/store/digest.ts";
import type { TreeId } from "../../../../plumbing/store/id.ts";
import type { ExperimentState, RecordedRun } from "../state/experiment-state.ts";
import type { Report } from "../state/grammar.ts";
import type { ChecksWanted, MoveDraft } from "./move-draft.ts";

export function checksIn(report: Report): Check[] {
  const timeout = report.timeout ? { timeoutMs: parseDuration(report.timeout) } : {};
  const target = report.target ? { target: parseTarget(report.target) } : {};
  return [
    ...itemsOf(report.check).map((line) => ({ argv: shellArgv(line), ...timeout })),
    ...itemsOf(report.measure).map((line) => ({ argv: shellArgv(line), measure: target, ...timeout })),
  ];
}

export function union(first: readonly string[], second: readonly string[]): string[] {
  return [...new Set([...first, ...second])];
}

/** The open Cycle's checks and the Chain's, each once. */
export function checksInForce({ cycle, chain }: ExperimentState): Check[] {
  const all = [...(cycle.closed ? [] : cycle.checks), ...(chain.report ? [] : chain.checks)];
  return all.filter((check, index) =>
    all.findIndex((other) => describeCheck(other) === describeCheck(check)) === index
  );
}

export function pinsInForce(
  { inherited: { pinned, protect }, chain: { unprotect } }: ExperimentState,
): Pins | undefined {
  return pinned ? { tree: pinned, protect, unprotect } : undefined;
}

export function checksOnBaseline(state: ExperimentState): ChecksWanted {
  return {
    tree: state.inherited.baseline.tree,
    checks: checksInForce(state),
    grants: state.chain.grants,
    pins: pinsInForce(state),
  };
}

/** Whether a recorded run is of these checks on this tree. Pins aside, since they do not affect the actual tree's result. */
export function isRunOf(run: RecordedRun | null, { tree, checks, grants }: ChecksWanted): run is RecordedRun {
  return run?.report.tree === tree && run.terms === digestOf({ checks, grants });
}

/** Runs the checks on the baseline and records the result. */
export function observeChecks(draft: MoveDraft, on: "entry" | "baseline"): CheckReport {
  const wanted = checksOnBaseline(draft);
  const report = draft.ask("checks", wanted);
  const run = {
    terms: digestOf({ checks: wanted.checks, grants: wanted.grants }),
    pins: digestOf(wanted.pins),
    report,
  };
  draft.emit("checks.observed", { on, run }, [report.tree, report.compositeTree]);
  return report;
}

/** The result for the present baseline and terms: the recorded one if nothing has changed since, else a new one. */
export function currentChecks(draft: MoveDraft): CheckReport {
  const wanted = checksOnBaseline(draft);
  const run = draft.cycle.lastRun;
  return isRunOf(run, wanted) && run.pins === digestOf(wanted.pins) ? run.report : observeChecks(draft, "baseline");
}

/** From its Define to its close, an Experiment's baseline may hold the agent's own edits. */
export function isExperimenting({ cycle }: ExperimentState): boolean {
  return cycle.entryTree !== null && !cycle.closed;
}

/** Makes `tree` the pinned one. The scripts that the checks run are protected along with `more`. */
export function setPins(draft: MoveDraft, tree: TreeId | null, more: readonly string[] = []): void {
  const { pinned, protect: before } = draft.inherited;
  const protect = union(before, [...more, ...checkingScripts(checksInForce(draft))]);
  if (tree !== pinned || protect.length > before.length) draft.emit("tests.pinned", { tree, protect }, [tree]);
}

/** Pins the baseline's tests. Those pinned before keep their pinned content, and any that were added since join them. */
export function pinTests(draft: MoveDraft, protect: readonly string[]): void {
  const { tree } = draft.inherited.baseline;
  const pins = pinsInForce(draft);
  if (pins) setPins(draft, draft.ask("composite", { pins, tree }).tree, protect);
  else setPins(draft, checksInForce(draft).length > 0 ? tree : null, protect);
}

/** For checks that arrive during an Experiment: the tests are pinned as they were before the agent could edit them. */
export function pinEntryTests(draft: MoveDraft): void {
  if (checksInForce(draft).length > 0) setPins(draft, draft.inherited.pinned ?? draft.cycle.entryTree);
}
