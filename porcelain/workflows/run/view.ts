/** A run's state, in the form that commands print. */
import type { Contract } from "../../../plumbing/contract/contract.ts";
import { OWNER_STOPPED, type RunView, type TaskView, whyViolated } from "../../view/run.ts";
import type { Progress, RunState, TaskRecord } from "./state.ts";
import { graphOf } from "./tasks.ts";

function shownStatus(status: TaskRecord["status"], isBlocked: boolean, isOwned: boolean): TaskView["status"] {
  if (status === "pending" && isBlocked) return "blocked";
  return status === "running" && !isOwned ? "interrupted" : status;
}

export function taskViews(run: RunState, contract: Contract, isOwned: boolean): TaskView[] {
  const graph = graphOf(contract);
  const held = new Set<string>();
  for (const { id, dependsOn } of graph.order) {
    if (run.task(id).status === "failed" || dependsOn.some((parent) => held.has(parent))) held.add(id);
  }

  return graph.tasks.map(({ id }) => {
    const { status, attempts, failure, result, worker } = run.task(id);
    return {
      id,
      status: shownStatus(status, held.has(id), isOwned),
      attempts,
      worker: worker ?? null,
      failure: failure?.reason ?? null,
      output: failure?.output ?? null,
      adoptedFrom: result?.adoptedFrom ?? null,
      withheld: result?.withheld ?? [],
    };
  });
}

/** Why a run is not going on, if its journal says. */
export function failureOf({ verification, checks, proof, stopReason }: Progress): string | null {
  return verification === "violated" ? whyViolated(checks!, proof) : stopReason;
}

/** A run whose owner died is paused, whatever the journal last said. */
export function runView(run: RunState, contract: Contract, isOwned: boolean): RunView {
  const { setup, progress } = run;
  const isOrphaned = progress.execution === "running" && !isOwned;
  const isRunning = progress.execution === "running" && isOwned;
  const { verification, revision, generation, modelRequests, checks, startedAt, successor, published } = progress;
  return {
    runId: setup.runId,
    goal: contract.goal,
    profile: contract.profile,
    execution: isOrphaned ? "paused" : progress.execution,
    verification,
    failure: isOrphaned ? OWNER_STOPPED : failureOf(progress),
    contractDigest: setup.contractDigest,
    baseDigest: setup.base,
    candidateDigest: progress.candidate?.tree ?? null,
    ...{ revision, generation, modelRequests },
    tasks: taskViews(run, contract, isOwned),
    checks,
    proof: progress.proof ?? null,
    ...{ unconfined: setup.unconfined, startedAt, predecessor: setup.predecessor, successor, published },
    applied: progress.application !== null,
    workers: run.workers ? { ...run.workers, ...(!isRunning && { waiting: null }) } : null,
  };
}
