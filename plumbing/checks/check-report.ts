/** Check results in the form that events store, so a change here is a change to what is recorded. */
import { tailOf } from "../base/text.ts";
import { couldNotRun, type SandboxKind } from "../evidence/receipt.ts";
import type { TreeId } from "../store/id.ts";
import { describeCheck } from "./check.ts";
import type { Verdict } from "./events.ts";
import { type Attempt, failedOrdinarily } from "./result.ts";
import type { CheckResult, CheckRun } from "./run-checks.ts";

const OUTPUT_KEPT = 2000;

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

/** One line printed a thousand times would otherwise push everything else out of the excerpt. */
function withoutRepeats(text: string): string {
  return text.replace(/^(.+\n)\1{2,}/gm, (run, line) => `${line}(and ${run.length / line.length - 1} more times)\n`);
}

export function outputOf({ receipt }: Attempt): string {
  const streams = [receipt.stdout, receipt.stderr].map(({ text }) => withoutRepeats(text.trimEnd()));
  return streams.filter(Boolean).map((text) => tailOf(text, OUTPUT_KEPT)).join("\n");
}

function howItWent(attempt: Attempt): CheckOutcome["actual"] {
  if (!attempt.failure) return "passed";
  if (failedOrdinarily(attempt)) return "failed";
  if (couldNotRun(attempt.receipt)) return "not-run";
  return attempt.receipt.ending === "exited" ? "crashed" : "stopped";
}

function outcomeOf({ check, passed, actual, pinned }: CheckResult): CheckOutcome {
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
