/** A run's final checks, and the verdict on them. A run is `verified` if the report's verdict is `passed`. */
import { encode } from "../../../plumbing/base/text.ts";
import { attest } from "../../../plumbing/checks/attest.ts";
import { reportOf } from "../../../plumbing/checks/check-report.ts";
import { type CheckRun, runChecks } from "../../../plumbing/checks/run-checks.ts";
import type { TreeId } from "../../../plumbing/store/id.ts";
import { putBytes, writeObjects } from "../../../plumbing/store/object-writer.ts";
import { hasKeyOf } from "./environment.ts";
import type { Generation } from "./generation.ts";
import type { Outcome } from "./needs.ts";
import { unscannedFiles } from "./unscanned.ts";

/** The tasks' own checks are not verification: the whole candidate gets every check afresh. */
export async function checkCandidate(generation: Generation, tree: TreeId, deadline: number): Promise<Outcome> {
  const { store, setup, contract, environment, pins } = generation;
  const result = await runChecks(store, environment, {
    tree,
    checks: contract.checks,
    pins,
    executor: generation.executorFor({ task: null }, deadline),
    timeoutMs: contract.budget.verifyMs,
  });
  return { kind: "checked", result, hasSameKey: hasKeyOf(setup) };
}

/** Stores the signed evidence, whether the checks passed or not. */
export async function signVerdict({ store, setup, number }: Generation, result: CheckRun): Promise<Outcome> {
  const { runId, contractDigest, base: baseDigest } = setup;
  const unscanned = await unscannedFiles(store, baseDigest, result.tree);
  const envelope = attest(store, result, { runId, contractDigest, baseDigest, generation: number, unscanned });
  const evidence = writeObjects(store.db, (writer) => putBytes(writer, encode(JSON.stringify(envelope))));
  return { kind: "signed", evidence, checks: reportOf(result) };
}
