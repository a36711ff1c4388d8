/** Makes a proof: runs each check on both sides, reruns what is in question, and has `judge-results.ts` judge the results. */
import { delimiter } from "node:path";
import { adviceFor } from "../checks/advice.ts";
import { type Check, checkId, commandOf, requireNoCredential } from "../checks/check.ts";
import { matcher } from "../checks/conventions.ts";
import { DAY_MS, ResultCache } from "../checks/result-cache.ts";
import type { CheckResult } from "../checks/result.ts";
import { noteStaleDependencies } from "../checks/stale-dependencies.ts";
import { couldNotRun } from "../evidence/receipt.ts";
import { append } from "../journal/append.ts";
import type { ProcessOptions } from "../sandbox/execute.ts";
import { type Executor, localExecutor } from "../sandbox/executor.ts";
import type { Environment } from "../sandbox/policy/environment.ts";
import { canonicalJson } from "../store/digest.ts";
import type { TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import { changesBetween } from "../store/tree-diff.ts";
import { storedTrees } from "../store/tree.ts";
import { changedDependencies } from "../suite/changed-dependencies.ts";
import { CheckRuns, type Session } from "./check-runs.ts";
import { chooseChecks, type WantedChecks } from "./choose-checks.ts";
import { acceptedDoubts, doubtId, lastProof, PROOFS } from "./events.ts";
import { dependencyDoubts } from "./file-doubts.ts";
import { forgottenDoubts, withoutForgotten } from "./forgotten-files.ts";
import { findingsOf } from "./judge-results.ts";
import type { CheckObservations } from "./observations.ts";
import { observe } from "./observe.ts";
import { OwnResults, type WholeRun } from "./own-results.ts";
import { type Doubt, type Note, type Proof, type ProofCheck, recordOf, verdictOf, withAccepted } from "./proof.ts";
import { sidesOf } from "./split-change.ts";

export interface ProofRequest extends WantedChecks, ProcessOptions {
  readonly base: TreeId;
  readonly tree: TreeId;
  /** Patterns in `.gitignore` syntax: more files that count as tests, and those that may change with no doubt. */
  readonly protect?: readonly string[];
  readonly unprotect?: readonly string[];
  /** Holds the tests as a person last agreed to them, if that was before the base. They have to pass too. */
  readonly agreed?: TreeId;
  /** Reuses no result from before this call. */
  readonly fresh?: boolean;
  /** The dependency folders' fingerprints on the base, for a caller that has kept them. */
  readonly baseDependencies?: Readonly<Record<string, string>>;
  /** Where the checks run. By default on this machine. */
  readonly executor?: Executor;
  /**
   * Whole runs that the caller has just made. The proof then stands alone: it reuses only these, keeps no result, is not
   * recorded, takes no doubt as accepted, and leaves the installed files to the caller.
   */
  readonly standsAloneOn?: readonly WholeRun[];
  /** Looks only for what broke and what is in doubt, so the verdict is `guarded` at best. */
  readonly skipsFixes?: boolean;
}

export interface Proved {
  readonly proof: Proof;
  /** Each check's whole run on the new files, in the order of `proof.checks`. */
  readonly results: readonly WholeRun[];
}

/** The first that gil saw, since the base may have been run again after the installed files were edited. */
function installedOnBase(
  cache: ResultCache,
  checks: readonly Check[],
  base: TreeId,
): Record<string, string> | undefined {
  const seen = checks.flatMap((check) => cache.history(check, base)).filter(({ hasOwnDependencies }) =>
    hasOwnDependencies
  );
  return seen.sort((a, b) => a.endedAt - b.endedAt).at(0)?.installed.folders;
}

function summaryOf({ check, now, vacuity }: CheckObservations, { failure, receipt }: CheckResult): ProofCheck {
  return {
    id: checkId(check),
    command: commandOf(check),
    passed: !failure,
    runners: now.runners,
    isVacuous: vacuity === "cannot-fail" || vacuity === "no-project-code",
    receipt: receipt.id,
  };
}

function sandboxNotes(store: Store, environment: Environment, tree: TreeId, results: readonly CheckResult[]): Note[] {
  const advice = results.filter(({ failure }) => failure).flatMap(({ receipt }) => adviceFor(receipt, environment));
  const messages = new Set([...noteStaleDependencies(store, environment, tree), ...advice]);
  return Array.from(messages, (message) => ({ kind: "sandbox", message, paths: [] }));
}

/** A mistyped command fails on both sides, which would otherwise read as an old failure. */
function unrunNotes(checks: readonly Check[], results: readonly CheckResult[]): Note[] {
  return results.flatMap(({ receipt }, index): Note[] => {
    const message = `${commandOf(checks[index])} could not be run (exit ${receipt.exitCode}). Check its spelling`;
    return couldNotRun(receipt) ? [{ kind: "no-tests", message, paths: [] }] : [];
  });
}

function record(store: Store, proof: Proof): void {
  const data = recordOf(proof);
  // Files compared with themselves are no change to give a verdict on.
  const isIdle = proof.base === proof.tree && proof.doubts.length === 0;
  if (isIdle || canonicalJson(data) === canonicalJson(lastProof(store))) return;
  append(store, PROOFS, [{ type: "proof.made", data, objects: [proof.base, proof.tree] }]);
}

export async function prove(store: Store, environment: Environment, request: ProofRequest): Promise<Proved> {
  const { tree, timeoutMs, outputLimit, cleanupMs, signal, workspace, standsAloneOn, skipsFixes } = request;
  const { base, agreed, forgotten } = withoutForgotten(store, request);
  const sides = sidesOf(store, base, tree);
  const { planned, config, suiteFrom, notes } = chooseChecks(
    sides.before,
    sides.after,
    request,
    environment.variables.PATH.split(delimiter),
  );
  const checks = planned.map(({ check }) => check);
  checks.forEach(requireNoCredential);
  const cache = standsAloneOn
    ? new OwnResults(store, environment, standsAloneOn)
    : new ResultCache(store, environment, config.reports);
  const changed = sides.changed.map(({ path }) => path);
  const manifests = changedDependencies(sides.before, sides.after, changed, Object.keys(cache.installed.folders));
  const earlier = request.baseDependencies ?? installedOnBase(cache, checks, base);

  using local = localExecutor(store, environment);
  const session: Session = {
    store,
    cache,
    executor: request.executor ?? local.execute,
    options: { timeoutMs: timeoutMs ?? config.timeoutMs, outputLimit, cleanupMs, signal, workspace },
    reports: config.reports,
    since: Date.now() - (request.fresh ? 0 : DAY_MS),
    hasOwnDependencies: (each) => each === tree || manifests.length === 0,
    describe: (
      each,
    ) => (each === tree ? "the new files" : each === base ? "the old files" : "a mix of old and new files"),
    started: { all: 0, whole: 0 },
  };
  const isFree = matcher(request.unprotect ?? []);
  const runs = checks.map((check) => new CheckRuns(session, check));
  const protect = [...config.protect, ...request.protect ?? []];
  const expectsReport = config.reports.length > 0 && !request.suite;
  const observations = await observe(store, {
    sides,
    agreed,
    planned,
    runs,
    manifests,
    expectsReport,
    protect,
    isFree,
    skipsFixes,
  });

  const installed = manifests.length === 0 && !standsAloneOn
    ? dependencyDoubts(store, cache.installed.folders, earlier)
    : [];
  const unknown = forgottenDoubts(store, request, checks, forgotten);
  const found = findingsOf({ ...observations, doubts: [...observations.doubts, ...installed, ...unknown] });
  const isFreed = ({ kind, paths }: Doubt): boolean =>
    kind !== "special-case" && paths.length > 0 && paths.every(isFree);
  const findings = {
    ...found,
    ...(skipsFixes && { fixed: [], fixes: [] }),
    doubts: found.doubts.filter((doubt) => !isFreed(doubt)),
  };
  const results = observations.checks.map(({ now }, index) => runs[index].resultOf(now));
  const unaccepted: Proof = {
    verdict: verdictOf(findings),
    base: request.base,
    tree,
    ...findings,
    notes: [
      ...notes,
      ...findings.notes,
      ...unrunNotes(checks, results),
      ...sandboxNotes(store, environment, tree, results),
    ],
    accepted: [],
    changes: changesBetween(storedTrees(store.objects), request.base, tree),
    checks: observations.checks.map((observed, index) => summaryOf(observed, results[index])),
    suiteFrom,
    sandbox: results.at(0)?.receipt.sandbox ?? null,
    dependencies: cache.installed.folders,
    processes: session.started.all,
    wholeRuns: session.started.whole,
  };

  const channels = standsAloneOn ? {} : acceptedDoubts(store, unaccepted);
  const proof = withAccepted(unaccepted, (doubt) => channels[doubtId(doubt)]);
  if (!standsAloneOn) record(store, proof);
  return { proof, results: results.map((result, index) => ({ check: checks[index], result })) };
}
