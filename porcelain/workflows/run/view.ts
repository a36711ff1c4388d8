import type { Contract } from "../../../plumbing/contract/contract.ts";
import type { RunView, TaskView } from "../../view/run.ts";
import type { RunRows } from "./model.ts";
import { graphOf } from "./work.ts";

export function taskViews(run: RunRows, contract: Contract, isOwned: boolean): TaskView[] {
  const graph = graphOf(contract);
  const held = new Set<string>();
  for (const { id, dependsOn } of graph.order) {
    if (run.task(id).status === "failed" || dependsOn.some((parent) => held.has(parent))) held.add(id);
  }

  return graph.tasks.map(({ id }) => {
    const { status, attempts, failure, result, worker } = run.task(id);
    return {
      id,
      status: status === "pending" && held.has(id)
        ? "blocked"
        : status === "running" && !isOwned
        ? "interrupted"
        : status,
      attempts,
      worker: worker ?? null,
      failure: failure?.reason ?? null,
      output: failure?.output ?? null,
      adoptedFrom: result?.adoptedFrom ?? null,
      withheld: result?.withheld ?? [],
    };
  });
}

/** A run whose owner died is paused, whatever the journal last said. */
export function runView(run: RunRows, contract: Contract, isOwned: boolean): RunView {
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
    failure: isOrphaned ? "The process that was running it stopped." : progress.failure,
    contractDigest: setup.contractDigest,
    baseDigest: setup.base,
    candidateDigest: progress.candidate?.tree ?? null,
    ...{ revision, generation, modelRequests },
    tasks: taskViews(run, contract, isOwned),
    ...{ checks, unconfined: setup.unconfined, startedAt, predecessor: setup.predecessor, successor, published },
    applied: progress.application !== null,
    workers: run.workers ? { ...run.workers, ...(!isRunning && { waiting: null }) } : null,
  };
}
