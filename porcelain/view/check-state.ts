/** Check results as the Monitor shows them. */
import { withoutColours } from "../../plumbing/base/text.ts";
import type { CheckOutcome, CheckReport } from "../../plumbing/checks/check-report.ts";
import { parseTarget, type Target } from "../../plumbing/checks/check.ts";

const WITH_TARGET = /^([^]*) \(target ([<>=]+ \S+)\)$/;

/** One check, for a reader who does not program. */
export interface CheckState {
  readonly command: string;
  readonly target: Target | null;
  /**
   * `fixed` failed on entry and passes now. `tampered` passes only as long as the pinned files are changed. `unmet` is
   * an acceptance check that has yet to pass for the first time, which does not stand in an Experiment's way.
   */
  readonly state: "passed" | "fixed" | "failed" | "tampered" | "broken" | "unmet" | "unrun";
  readonly value: number | null;
  readonly failure: string | null;
  readonly output: string;
  /** Set on an acceptance check of the Chain that stands among an Experiment's own. */
  readonly isOfChain?: boolean;
}

export function isPassing({ state }: CheckState): boolean {
  return state === "passed" || state === "fixed";
}

function stateOf(outcome: CheckOutcome | undefined, failedBefore: boolean): CheckState["state"] {
  if (!outcome) return "unrun";
  if (outcome.passed) return failedBefore ? "fixed" : "passed";
  if (outcome.actual === "passed") return "tampered";
  return outcome.actual === "failed" ? "failed" : "broken";
}

/** `described` is the check as `describeCheck` gives it. */
export function checkState(described: string, outcome?: CheckOutcome, failedBefore: boolean = false): CheckState {
  const [, command = described, target = ""] = WITH_TARGET.exec(described) ?? [];
  return {
    command,
    target: parseTarget(target) ?? null,
    state: stateOf(outcome, failedBefore),
    value: outcome?.value ?? null,
    failure: outcome?.failure ?? null,
    output: withoutColours(outcome?.output ?? ""),
  };
}

export function checkStates(report: CheckReport | null | undefined): CheckState[] {
  return report?.checks.map((outcome) => checkState(outcome.check, outcome)) ?? [];
}
