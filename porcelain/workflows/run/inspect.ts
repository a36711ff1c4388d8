import type { Store } from "../../../plumbing/store/store.ts";
import type { InspectedRun, RunLog, RunView } from "../../view/run.ts";
import { checkedEvidence, verifiedCandidate } from "./evidence.ts";
import { contractOf, type History, readHistory, readState, replayRun, runIdsIn, storeHolding } from "./history.ts";
import { commandLine, findRunStore, type RunPlace } from "./location.ts";
import { isAlive } from "./owner.ts";
import { recoveryCommand, type RecoveryKind, recoveryKind, recoveryOf } from "./readiness.ts";
import { refuse } from "./refusals.ts";
import { runView } from "./view.ts";

export async function describe(store: Store, history: History, isOwned: boolean): Promise<InspectedRun> {
  return { ...runView(history.run, history.contract, isOwned), ...await recoveryOf(store, history, isOwned) };
}

/** Reads a run, and whether its generation is alive. One that begins or ends meanwhile was alive at some point. */
function withLiveness<Read extends Pick<History, "run">>(
  store: Store,
  runId: string,
  read: () => Read,
): [Read, boolean] {
  const before = readState(store, runId, (run) => run.progress?.generation);
  const wasAlive = isAlive(store, runId, before);
  const result = read();
  const { generation } = result.run.progress;
  return [result, (wasAlive && generation === before) || isAlive(store, runId, generation)];
}

/** Rests on the events and the signature, never on cached state. With `commandId`, as that command left it. */
export function inspectIn(store: Store, runId: string, commandId?: string): Promise<InspectedRun> {
  const [history, isOwned] = withLiveness(store, runId, () => readHistory(store, runId, commandId));
  const { verification } = history.run.progress;
  if (verification === "verified") verifiedCandidate(store, history);
  if (verification === "violated") checkedEvidence(store, history);
  return describe(store, history, isOwned);
}

/** With `kind`, `readiness` is for that kind of recovery alone. The command is still the one that continues the run. */
export async function inspectRun(place: RunPlace, runId: string, kind?: RecoveryKind): Promise<InspectedRun> {
  using store = storeHolding(place, runId);
  const run = await inspectIn(store, runId);
  if (!kind || run.readiness !== "ready") return run;
  const history = readHistory(store, runId);
  if (recoveryKind(history) === kind) return run;
  const explanation = `${kind} does not fit the point that this run reached. To go on:`;
  return {
    ...run,
    readiness: "blocked",
    reason: "wrong-recovery",
    explanation,
    command: recoveryCommand(store, history),
  };
}

export interface RunList {
  /** Oldest first. */
  readonly runs: readonly Omit<RunView, "tasks" | "checks" | "proof">[];
}

export function listRuns(place: RunPlace): RunList {
  using store = findRunStore(place);
  if (!store) return { runs: [] };
  const runs = runIdsIn(store).map((runId) => {
    const [{ run }, isOwned] = withLiveness(store, runId, () => ({ run: replayRun(store, runId) }));
    const { tasks: _tasks, checks: _checks, proof: _proof, ...summary } = runView(
      run,
      contractOf(store, run.setup),
      isOwned,
    );
    return summary;
  });
  return { runs: runs.sort((a, b) => a.startedAt.localeCompare(b.startedAt)) };
}

export function runLogs(place: RunPlace, runId: string, task?: string): { logs: readonly RunLog[] } {
  using store = storeHolding(place, runId);
  const { run, processes } = readHistory(store, runId);
  if (task !== undefined && !run.setup.taskIds.includes(task)) {
    throw refuse(
      "bad-tasks",
      `Run ${runId} has no task "${task}".`,
      `See its tasks with: ${commandLine(store, "inspect", runId)}`,
    );
  }
  const logs = processes.map(({ owner, argv, receipt }) => ({
    task: owner.task,
    generation: owner.generation,
    argv,
    receipt: receipt ?? null,
  }));
  return { logs: logs.filter((log) => task === undefined || log.task === task) };
}

/** The base and the candidate, whether or not it passed. */
export function baseAndCandidateOf(store: Store, runId: string): { base: string; candidate: string } {
  const { run: { setup, progress } } = readHistory(store, runId);
  if (progress.candidate) return { base: setup.base, candidate: progress.candidate.tree };
  throw refuse(
    "no-candidate",
    `Run ${runId} has no candidate, because its writer has not succeeded.`,
    `See why with: ${commandLine(store, "inspect", runId)}`,
  );
}
