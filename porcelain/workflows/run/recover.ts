import { didYouMean } from "../../../plumbing/base/did-you-mean.ts";
import type { Refusal } from "../../../plumbing/base/refusal.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import type { InspectedRun } from "../../view/run.ts";
import { isReady } from "./decide.ts";
import { runGeneration } from "./driver.ts";
import { environmentOf, inWorkspace } from "./environment.ts";
import { commandRecord, type Guards, isRepeat, requireFresh } from "./guards.ts";
import { type History, readHistory, readState, storeHolding } from "./history.ts";
import { inspectIn } from "./inspect.ts";
import { commandLine, type RunPlace } from "./location.ts";
import { own } from "./owner.ts";
import { prepareGeneration } from "./prepare-generation.ts";
import {
  type Blocker,
  exhaustedTasks,
  findBlocker,
  noAttemptsLeft,
  recoveryCommand,
  type RecoveryKind,
  recoveryKind,
  recoveryPast,
  stoppedTasks,
} from "./readiness.ts";
import { refuse } from "./refusals.ts";
import type { RunOptions } from "./run-options.ts";
import { submit } from "./submit.ts";
import { tasksOf } from "./tasks.ts";
import { taskViews } from "./view.ts";

export interface RecoveryOptions extends Guards, RunOptions {
  /** For `retry-tasks`: the failed or interrupted tasks to run again. With none, only pending tasks go on. */
  readonly tasks?: readonly string[];
}

const WHY_INAPPLICABLE: Record<RecoveryKind, string> = {
  "resume": "has no candidate to check yet",
  "restart-writer": "has no single writer that was interrupted",
  "retry-tasks": "has no graph of tasks that is unfinished",
};

function blocked(store: Store, history: History, blocker: Blocker): Refusal {
  const { command } = recoveryPast(store, history, blocker);
  const next = command ?? commandLine(store, "inspect", history.run.setup.runId);
  return refuse(
    blocker.reason,
    `Run ${history.run.setup.runId} cannot be continued. ${blocker.explanation}`,
    `Next: ${next}`,
  );
}

/** Whether a generation with no retries would start a task, or find them all done. */
function hasPendingWork({ run, contract }: History): boolean {
  const tasks = tasksOf(contract);
  return tasks.every(({ id }) => run.task(id).status === "succeeded") || tasks.some((task) => isReady(run, task));
}

function chosenTasks(store: Store, history: History, chosen: readonly string[]): string[] {
  const { run } = history;
  const stopped = stoppedTasks(history);
  const hint = `Next: ${recoveryCommand(store, history)}`;
  const unfit = chosen.find((id) => !stopped.includes(id));
  if (unfit !== undefined) {
    const task = taskViews(run, history.contract, false).find(({ id }) => id === unfit);
    const message = task
      ? `Task ${unfit} is ${task.status}, and only a failed or interrupted task is run again.`
      : `There is no task "${unfit}".${didYouMean(unfit, run.setup.taskIds)}`;
    throw refuse("bad-tasks", message, hint);
  }
  const exhausted = exhaustedTasks(history).filter((id) => chosen.includes(id));
  if (exhausted.length > 0) throw blocked(store, history, noAttemptsLeft(exhausted));
  if (chosen.length === 0 && !hasPendingWork(history)) {
    throw refuse("bad-tasks", "No pending task can start until a stopped one is run again.", hint);
  }
  return [...new Set(chosen)];
}

/** Continues a paused run in a new generation, from its stored input and never from the live folder. */
export async function recoverRun(
  place: RunPlace,
  runId: string,
  kind: RecoveryKind,
  options: RecoveryOptions = {},
): Promise<InspectedRun> {
  using store = storeHolding(place, runId);
  const command = commandRecord(options, { kind, tasks: options.tasks?.toSorted() ?? [] });
  if (readState(store, runId, (run) => isRepeat(run, command))) return await inspectIn(store, runId, command!.id);

  using _ownership = await own(store, runId);
  const history = readHistory(store, runId);
  // The same command, sent twice at once, can have been carried out while this one was waiting for the lock.
  if (isRepeat(history.run, command)) return await inspectIn(store, runId, command.id);
  const { run: { setup, progress }, contract } = history;
  requireFresh(store, history.run, options);
  const blocker = await findBlocker(store, history);
  if (blocker) throw blocker.fault ?? blocked(store, history, blocker);
  if (kind !== recoveryKind(history)) {
    throw refuse(
      "wrong-recovery",
      `Run ${runId} ${WHY_INAPPLICABLE[kind]}.`,
      `Next: ${recoveryCommand(store, history)}`,
    );
  }

  // The writer can have failed just before a crash kept the run from saying so.
  const retried = kind === "resume"
    ? []
    : chosenTasks(store, history, kind === "retry-tasks" ? options.tasks ?? [] : stoppedTasks(history));
  using workspace = inWorkspace(store, setup);
  const environment = await environmentOf(workspace, setup, contract);
  const run = { store: workspace, runId, contract };
  await using prepared = await prepareGeneration(run, environment, options);
  submit(run, { kind: "recover", generation: progress.generation, retried, command, servers: prepared.servers });
  return await runGeneration(prepared, options);
}
