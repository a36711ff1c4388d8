/** The rules of a run: what is recorded, and what is done next. Nothing here reads a clock, a file or the store. */
import { listSome } from "../../../plumbing/base/text.ts";
import type { Contract } from "../../../plumbing/contract/contract.ts";
import type { ChosenServers, RunEvent } from "./events.ts";
import { type Input, type Need, type Outcome, Stop, TIME_UP } from "./needs.ts";
import { refuse } from "./refusals.ts";
import type { RunState, TaskResult } from "./state.ts";
import { concurrencyOf, isGraph, maxRequestsOf, type Task, tasksOf } from "./tasks.ts";

export interface Run {
  readonly state: RunState;
  readonly contract: Contract;
  /** The command line that shows this run, for a refusal's hint. */
  readonly inspectCommand: string;
}

/** The events are committed before the need is met. */
export interface Decision {
  readonly events: readonly RunEvent[];
  readonly need?: Need;
}

const NOTHING: Decision = { events: [] };

/** Gives the events and the need that follow from an input, or throws a refusal. */
export function decide(run: Run, input: Input): Decision {
  if ("generation" in input) requireCurrent(run, input.generation);
  switch (input.kind) {
    case "start": {
      const { setup, command, servers } = input;
      const objects = [setup.contract, setup.base];
      return record({ type: "run.started", data: { ...setup, command }, objects }, ...serversChosen(run, servers));
    }
    case "recover": {
      const { generation, retried, command, servers } = input;
      const data = { generation: generation + 1, retried, command };
      return record({ type: "generation.opened", data }, ...serversChosen(run, servers));
    }
    case "supersede":
      return record({ type: "run.superseded", data: { successor: input.successor, command: input.command } });
    case "cancel":
      return cancel(run, input.isOwned);
    case "schedule":
      return schedule(run, input.active);
    case "request-model": {
      const hasRequestLeft = run.state.progress.modelRequests < (maxRequestsOf(run.contract) ?? 0);
      return hasRequestLeft ? record({ type: "model.requested", data: { id: input.task.id } }) : NOTHING;
    }
    case "observed":
      return record(input.event);
    case "prepared":
      return startTask(run, input);
    case "attempt-succeeded":
      return taskSucceeded(input.task, input.result);
    case "attempt-failed":
      return record({ type: "task.failed", data: { id: input.task.id, ...input.failure } });
    case "merged":
      return freezeCandidate(run, input);
    case "checked":
      if (!input.hasSameKey) return stopped(new Stop("paused", "The signing key changed while it was running."));
      return ask({ kind: "sign", result: input.result });
    case "signed": {
      const { evidence, checks, proof } = input;
      return record({ type: "run.judged", data: { evidence, checks, ...(proof && { proof }) }, objects: [evidence] });
    }
    case "stopped":
      // A write that reported failure may still have reached the disk, and been the verdict.
      return run.state.progress.execution === "running" ? stopped(input.stop) : NOTHING;
  }
}

function record(...events: RunEvent[]): Decision {
  return { events };
}

function ask(need: Need): Decision {
  return { events: [], need };
}

function stopped({ execution, reason }: Stop): Decision {
  return record({ type: "run.stopped", data: { execution, reason } });
}

/** The owner's lock should make it impossible for an older generation to be writing. This makes it harmless as well. */
function requireCurrent({ state: { setup, progress }, inspectCommand }: Run, generation: number): void {
  if (progress.generation === generation && !progress.successor) return;
  throw refuse(
    "stale-generation",
    `Run ${setup.runId} has been taken over by another process.`,
    `See where it stands with: ${inspectCommand}`,
  );
}

/** So that the command which gil prints for going on reaches the same servers. */
function serversChosen({ state }: Run, servers: ChosenServers): RunEvent[] {
  const hasNone = servers.flags.length === 0 && state.flags.length === 0;
  return hasNone ? [] : [{ type: "means.chosen", data: servers }];
}

function cancel({ state: { setup, progress }, inspectCommand }: Run, isOwned: boolean): Decision {
  if (progress.execution !== "running" || !isOwned) {
    throw refuse("not-running", `Run ${setup.runId} is not running.`, `See where it stands with: ${inspectCommand}`);
  }
  return record({ type: "cancel.requested", data: { generation: progress.generation } });
}

/** Tasks first, then the merge, then the checks. A task that failed holds back only its descendants. */
function schedule(run: Run, active: ReadonlySet<string | null>): Decision {
  const { execution, candidate } = run.state.progress;
  if (execution !== "running" || active.has(null) || active.size >= concurrencyOf(run.contract)) return NOTHING;
  if (candidate) return ask({ kind: "check", tree: candidate.tree, deadline: candidate.verifyDeadline });

  const task = tasksOf(run.contract).find((task) => !active.has(task.id) && isReady(run.state, task));
  if (task) return ask({ kind: "prepare", task });
  if (active.size > 0) return NOTHING;
  const stop = whyUnfinished(run);
  return stop ? stopped(stop) : ask({ kind: "merge" });
}

/** A task that failed or was interrupted is pending again only once it has been chosen for a retry. */
export function isReady(state: RunState, { id, dependsOn }: Task): boolean {
  return state.task(id).status === "pending" && dependsOn.every((each) => state.task(each).status === "succeeded");
}

function whyUnfinished({ state, contract }: Run): Stop | undefined {
  const unfinished = state.setup.taskIds.filter((id) => state.task(id).status !== "succeeded");
  if (unfinished.length === 0) return undefined;
  if (!isGraph(contract)) return new Stop("failed", state.task(unfinished[0]).failure!.reason);
  const failed = unfinished.filter((id) => state.task(id).status === "failed");
  if (failed.length > 0) return new Stop("paused", `These tasks failed: ${listSome(failed)}.`);
  return new Stop("paused", `These tasks are not done: ${listSome(unfinished)}.`);
}

function startTask({ state }: Run, { task, input, adoptable, now }: Outcome & { kind: "prepared" }): Decision {
  if (adoptable) return taskSucceeded(task, adoptable);
  if (now >= state.setup.workDeadline) return ask({ kind: "stop", stop: TIME_UP });
  // An attempt that was interrupted is made again, so it is the failures that tell which one is next.
  const attempt = state.task(task.id).failures;
  return {
    events: [{ type: "task.started", data: { id: task.id, attempt, input }, objects: [input] }],
    need: { kind: "attempt", task, attempt, input },
  };
}

function taskSucceeded({ id }: Task, result: TaskResult): Decision {
  return record({ type: "task.succeeded", data: { id, ...result }, objects: [result.input, result.output] });
}

function freezeCandidate({ state, contract }: Run, { tree, excess, now }: Outcome & { kind: "merged" }): Decision {
  if (excess) return stopped(new Stop("failed", `Together the tasks ${excess}.`));
  const verifyDeadline = Math.min(now, state.setup.workDeadline) + contract.budget.verifyMs;
  return record({ type: "candidate.frozen", data: { tree, verifyDeadline }, objects: [tree] });
}
