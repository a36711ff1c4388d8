/** Check results as the Monitor shows them. */
import { withoutColours } from "../../plumbing/base/text.ts";
import type { CheckOutcome, CheckReport } from "../../plumbing/checks/check-report.ts";
import { parseTarget, type Target } from "../../plumbing/checks/check.ts";
import type { ProofRecord } from "../../plumbing/proof/proof.ts";

const WITH_TARGET = /^([^]*) \(target ([<>=]+ \S+)\)$/;

/** One check, for a reader who does not program. */
export interface CheckState {
  readonly command: string;
  readonly target: Target | null;
  /**
   * `fixed` failed on entry and passes now. `tampered` passes only because tests were edited, and `doubted` passes
   * while some other doubt stands. Two failures do not stand in an Experiment's way: `unmet` is an acceptance check that
   * has yet to pass, and `stillFailing` is the project's suite, in which nothing fails that did not before.
   */
  readonly state:
    | "passed"
    | "fixed"
    | "failed"
    | "tampered"
    | "doubted"
    | "broken"
    | "unmet"
    | "stillFailing"
    | "unrun";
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

/** A pass is not told as one while the proof that it is part of has doubts. */
export function inViewOfDoubts(check: CheckState, proof: ProofRecord | undefined): CheckState {
  if (!proof?.doubts.length || !isPassing(check)) return check;
  const isTampered = proof.doubts.some(({ kind, tests }) =>
    kind === "tests-changed" && (proof.checks.length === 1 || tests.includes(check.command))
  );
  return { ...check, state: isTampered ? "tampered" : "doubted" };
}

/** `proof` counts only if it is about the report's files. */
export function checkStates(report: CheckReport | null | undefined, proof?: ProofRecord): CheckState[] {
  const ownProof = proof?.tree === report?.tree ? proof : undefined;
  return report?.checks.map((outcome) => inViewOfDoubts(checkState(outcome.check, outcome), ownProof)) ?? [];
}
