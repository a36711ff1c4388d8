import { listSome } from "../../../plumbing/base/text.ts";
import { workerKeyIds } from "../../../plumbing/contract/contract.ts";
import { digestOf } from "../../../plumbing/store/digest.ts";
import type { TreeId } from "../../../plumbing/store/id.ts";
import { sinceBoot } from "../../../plumbing/system/clock.ts";
import { Workbench } from "./attempt.ts";
import { type Generation, Stop, TIME_UP } from "./generation.ts";
import { replayRun } from "./history.ts";
import { Merger } from "./merge.ts";
import type { RunRows, TaskResult } from "./model.ts";
import { schedule } from "./schedule.ts";
import { excessIn } from "./scope.ts";
import { type Attempt, commandsOf, concurrencyOf, graphOf, isGraph, modelOf, type Task } from "./work.ts";

function keyOf(generation: Generation, { writablePaths, checks }: Task, attempt: Attempt, input: TreeId): string {
  const { setup: { environment }, pins, contract } = generation;
  const judgedBy = checks.length > 0 ? { checks, pins } : null;
  const model = modelOf(contract);
  const asked = model && { model, goal: contract.goal };
  return digestOf({ commands: commandsOf(attempt), asked, writablePaths, judgedBy, input, environment });
}

/** The runs that this one amends, the nearest first. */
function* predecessorsOf({ store, setup }: Generation): Generator<RunRows> {
  for (let runId = setup.predecessor; runId !== null;) {
    const run = replayRun(store, runId);
    yield run;
    runId = run.setup.predecessor;
  }
}

/** An earlier run's result for this task, if nothing that it depended on has changed. */
function adoptable(
  generation: Generation,
  earlier: readonly RunRows[],
  task: Task,
  input: TreeId,
): TaskResult | undefined {
  for (const run of earlier) {
    // A command would only do the same again, but a model whose work failed the checks may do better.
    if (modelOf(generation.contract) && run.progress.verification === "violated") return undefined;
    const { result, workerKeys } = run.task(task.id);
    // A result is taken from the run that made it, and only while the contract still accepts the workers that did.
    const isDistrusted = workerKeys?.some((key) => !workerKeyIds(generation.contract).includes(key));
    if (result?.adoptedFrom || isDistrusted) continue;
    const isSame = result && task.attempts.some((attempt) => keyOf(generation, task, attempt, input) === result.key);
    if (isSame) return { ...result, adoptedFrom: run.setup.runId };
  }
}

/** Whatever builds on it is synced before it runs, and otherwise whoever attends the run syncs it within moments. */
function recordSuccess(generation: Generation, { id }: Task, result: TaskResult): void {
  generation.record({ type: "task.succeeded", data: { id, ...result }, objects: [result.input, result.output] });
}

/** Resolves to whether the task succeeded. One that failed earlier, and was not chosen for a retry, stays as it is. */
async function runTask(
  generation: Generation,
  task: Task,
  merger: Merger,
  earlier: readonly RunRows[],
): Promise<boolean> {
  const { id } = task;
  const { status, failures: attempt } = generation.look((run) => run.task(id));
  if (status !== "pending") return false;
  generation.signal.throwIfAborted();

  const input = merger.inputOf(task);
  const adopted = adoptable(generation, earlier, task, input);
  if (adopted) {
    recordSuccess(generation, task, adopted);
    return true;
  }
  if (sinceBoot() >= generation.setup.workDeadline) throw TIME_UP;

  // The dispatch that follows is synced before anything runs.
  generation.record({ type: "task.started", data: { id, attempt, input }, objects: [input] });
  const bench = new Workbench(generation, task, attempt, input);
  await bench.perform();
  if (bench.failure) {
    generation.record({ type: "task.failed", data: { id, ...bench.failure } });
    return false;
  }
  const key = keyOf(generation, task, task.attempts[attempt], input);
  recordSuccess(generation, task, { input, output: bench.tree, key, adoptedFrom: null, withheld: bench.withheld });
  return true;
}

function unfinished(generation: Generation): Stop | undefined {
  return generation.look((run) => {
    const ids = run.setup.taskIds.filter((id) => run.task(id).status !== "succeeded");
    const failed = ids.filter((id) => run.task(id).status === "failed");
    if (ids.length === 0) return undefined;
    if (!isGraph(generation.contract)) return new Stop("failed", run.task(ids[0]).failure!.reason);
    return new Stop(
      "paused",
      failed.length > 0 ? `These tasks failed: ${listSome(failed)}.` : `These tasks are not done: ${listSome(ids)}.`,
    );
  });
}

/** Runs the pending tasks, and freezes the candidate once every task has succeeded and every process is settled. */
export async function writeCandidate(generation: Generation): Promise<void> {
  const { store, setup, contract } = generation;
  const graph = graphOf(contract);
  const merger = new Merger(store, graph, setup.base, (id) => generation.look((run) => run.task(id).result!));
  const earlier = [...predecessorsOf(generation)];

  await schedule(graph, {
    limit: concurrencyOf(contract),
    isDone: (id) => generation.look((run) => run.task(id).status === "succeeded"),
    run: (task) => runTask(generation, task, merger, earlier),
    onError: () => generation.stop(new Stop("paused", "Another task could not go on.")),
  });
  const stop = unfinished(generation);
  if (stop) throw stop;

  const tree = merger.candidate();
  const excess = excessIn(store, setup.base, tree, contract.budget);
  if (excess) throw new Stop("failed", `Together the tasks ${excess}.`);
  const verifyDeadline = Math.min(sinceBoot(), setup.workDeadline) + contract.budget.verifyMs;
  generation.record({ type: "candidate.frozen", data: { tree, verifyDeadline }, objects: [tree] });
}
