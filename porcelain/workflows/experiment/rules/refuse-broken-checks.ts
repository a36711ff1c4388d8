/** Only the person can change a check once it is agreed, so one that can never pass is refused before that. */
import type { CheckOutcome, CheckReport } from "../../../../plumbing/checks/check-report.ts";
import { type Check, describeCheck } from "../../../../plumbing/checks/check.ts";
import { outcomeLine } from "../../../view/check-report.ts";
import { lines, quoted } from "../../../view/prose.ts";
import { refuse } from "../state/refusals.ts";
import type { MoveDraft } from "./move-draft.ts";

/** A shell says at once that it cannot run something. */
const START_TIMEOUT_MS = 3000;
const UNKNOWN_COMMAND = /^bash: (line \d+: )?\S+: command not found$/m;
const BAD_SYNTAX = /^bash: -c: line \d+: (syntax error|unexpected EOF)/m;

/** Whether no change to the project could make the check pass. A missing script may be about to be written. */
function isBroken(draft: MoveDraft, check: Check, { actual, output }: CheckOutcome): boolean {
  if (actual === "not-run") {
    return UNKNOWN_COMMAND.test(output) ||
      !draft.ask("runsScript", { check });
  }
  return actual === "stopped" || (actual === "failed" && BAD_SYNTAX.test(output));
}

function cannotRun(title: string, broken: readonly CheckOutcome[], advice: readonly string[]): Error {
  const details = broken.flatMap((outcome) => [`  ${outcomeLine(outcome)}`, outcome.output && quoted(outcome.output)]);
  const remedy = broken.some(({ actual }) => actual === "stopped")
    ? 'Give a longer "timeout" or, if a hang is the fault to fix, put "timeout SECONDS" before the command.'
    : "Correct the command.";
  return refuse(
    "check-cannot-run",
    lines(
      `${title} was not closed, because a check does not work, and only the person could change it later:`,
      details,
      advice,
    ),
    `${remedy} Then send the Report again. Try one with: gil check -- bash -c 'COMMAND'`,
  );
}

export function requireWorking(draft: MoveDraft, title: string, checks: readonly Check[], observed: CheckReport): void {
  const broken = observed.checks.filter((outcome) => {
    const own = checks.find((check) => describeCheck(check) === outcome.check);
    return own && isBroken(draft, own, outcome);
  });
  if (broken.length > 0) throw cannotRun(title, broken, observed.advice);
}

/** Starts the checks that a Synthesis proposes, and does not wait for one that runs. */
export function requireStarting(draft: MoveDraft, proposed: readonly Check[]): void {
  const checks = proposed.map((check) => ({ ...check, timeoutMs: START_TIMEOUT_MS }));
  const observed = draft.ask("checks", { tree: draft.inherited.baseline.tree, checks, grants: draft.chain.grants });
  requireWorking(draft, "The Synthesis", checks, {
    ...observed,
    checks: observed.checks.filter(({ actual }) => actual !== "stopped"),
  });
}
