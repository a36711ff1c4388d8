/** Check results in the form that events store, so a change here is a change to what is recorded. */
import { couldNotRun, type SandboxKind } from "../evidence/receipt.ts";
import type { TreeId } from "../store/id.ts";
import { type Check, describeCheck } from "./check.ts";
import type { Verdict } from "./events.ts";
import { type CheckResult, failedOrdinarily, outputOf } from "./result.ts";
import type { CheckRun, PinnedResults } from "./run-checks.ts";

export interface CheckOutcome {
  readonly check: string;
  readonly passed: boolean;
  /** How it went on the actual tree. `failed` is an ordinary failure: it ran to its end and said no. gil ended a `stopped` one. */
  readonly actual: "passed" | "failed" | "crashed" | "not-run" | "stopped";
  readonly failure: string | null;
  /** The end of what the failing process printed. */
  readonly output: string;
  /** What a measure printed. */
  readonly value: number | null;
  readonly durationMs: number;
  readonly receipts: readonly string[];
}

/** What is needed to name a check's result in one line. */
export type BriefOutcome = Pick<CheckOutcome, "check" | "passed" | "failure" | "value">;

/** The summary of a run of checks. The receipts are in the journal. */
export interface CheckReport {
  readonly verdict: Verdict;
  readonly tree: TreeId;
  readonly compositeTree: TreeId | null;
  readonly changedPins: readonly string[];
  readonly addedConfiguration: readonly string[];
  readonly sandbox: SandboxKind;
  /** The fingerprint of each dependency folder that the checks saw. */
  readonly dependencies: Readonly<Record<string, string>>;
  readonly checks: readonly CheckOutcome[];
  readonly advice: readonly string[];
}

/** A check that passes only since the scripts that give its verdict were changed. */
export interface SelfJudged {
  readonly check: string;
  readonly scripts: readonly string[];
}

export type Assurance = "proven" | "guarded" | "claimed";

function howItWent(attempt: CheckResult): CheckOutcome["actual"] {
  if (!attempt.failure) return "passed";
  if (failedOrdinarily(attempt)) return "failed";
  if (couldNotRun(attempt.receipt)) return "not-run";
  return attempt.receipt.ending === "exited" ? "crashed" : "stopped";
}

function outcomeOf({ check, passed, actual, pinned }: PinnedResults): CheckOutcome {
  const failed = actual.failure ? actual : pinned?.failure ? pinned : undefined;
  const attempts = pinned ? [actual, pinned] : [actual];
  return {
    check: describeCheck(check),
    passed,
    actual: howItWent(actual),
    failure: failed ? failed.failure + (failed === pinned ? " once the pinned files were put back" : "") : null,
    output: failed ? outputOf(failed) : "",
    value: actual.value ?? null,
    durationMs: actual.receipt.durationMs,
    receipts: attempts.map(({ receipt }) => receipt.id),
  };
}

export function reportOf({ verdict, tree, composite, results, advice }: CheckRun): CheckReport {
  const { sandbox, mounts } = results[0].actual.receipt;
  const dependencies = mounts.filter(({ kind }) => kind === "dependencies");
  return {
    verdict,
    tree,
    compositeTree: composite?.tree ?? null,
    changedPins: composite?.changed ?? [],
    addedConfiguration: composite?.added ?? [],
    sandbox,
    dependencies: Object.fromEntries(dependencies.map(({ path, fingerprint }) => [path, fingerprint ?? ""])),
    checks: results.map(outcomeOf),
    advice,
  };
}

/** Whole runs of checks on one tree, with no second run. */
export function checkRunOf(
  tree: TreeId,
  ran: readonly { check: Check; result: CheckResult }[],
  advice: readonly string[],
): CheckRun {
  const results = ran.map(({ check, result }) => ({ check, passed: !result.failure, actual: result }));
  return { tree, verdict: results.every(({ passed }) => passed) ? "passed" : "failed", results, advice };
}
