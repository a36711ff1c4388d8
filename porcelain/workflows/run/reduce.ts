/** How each event changes a run's state. */
import { damaged } from "../../../plumbing/base/failure.ts";
import type { State } from "../../../plumbing/journal/state.ts";
import type { Stream } from "../../../plumbing/journal/stream.ts";
import { commandOf, type EventData, type RunEvent } from "./events.ts";
import { type Progress, RunState, type TaskRecord, type WorkersRecord } from "./state.ts";

class Editor extends RunState {
  put(key: string, value: unknown): void {
    this.rows.set(key, value);
  }

  set(changes: Partial<Progress>): void {
    this.put("progress", { ...this.progress, ...changes });
  }

  setTask(id: string, changes: Partial<TaskRecord>): void {
    this.put(`task/${id}`, { ...this.task(id), ...changes });
  }

  setWorkers(changes: Partial<WorkersRecord>): void {
    this.put("workers", { ...this.workers, ...changes });
  }

  interruptTasks(): void {
    for (const id of this.setup.taskIds) {
      if (this.task(id).status === "running") this.setTask(id, { status: "interrupted" });
    }
  }
}

const REDUCERS: { [Type in keyof EventData]: (run: Editor, data: EventData[Type], at: string) => void } = {
  "run.started"(run, { command: _recorded, ...setup }, startedAt) {
    const progress: Progress = {
      ...{ startedAt, execution: "running", verification: "pending", stopReason: null, revision: 0, generation: 1 },
      ...{ modelRequests: 0, isCancelRequested: false, candidate: null, evidence: null, checks: null },
      ...{ successor: null, application: null, published: null },
    };
    run.put("setup", setup);
    run.put("progress", progress);
  },
  "generation.opened"(run, { generation, retried }) {
    run.interruptTasks();
    for (const id of retried) run.setTask(id, { status: "pending", failure: null });
    run.set({ generation, execution: "running", stopReason: null, isCancelRequested: false });
  },
  "means.chosen"(run, { flags, server }) {
    run.put("flags", flags);
    run.put("workers", server && { server, waiting: null, checking: null, refused: run.workers?.refused ?? [] });
  },
  "worker.assigned"(run, { task, worker }) {
    if (task === null) return run.setWorkers({ checking: worker.name });
    const keys = [...new Set([...run.task(task).workerKeys ?? [], worker.key])];
    run.setTask(task, { worker: worker.name, workerKeys: keys });
  },
  "worker.refused": (run, { reason }) => run.setWorkers({ refused: [...new Set([...run.workers!.refused, reason])] }),
  "workers.awaited": (run, { cause }) => run.setWorkers({ waiting: cause }),
  "task.started"(run, { id, attempt }) {
    const { worker: _last, workerKeys: _earlier, ...task } = run.task(id);
    run.put(`task/${id}`, { ...task, status: "running", attempts: attempt + 1 });
  },
  "task.succeeded": (run, { id, ...result }) => run.setTask(id, { status: "succeeded", result }),
  "task.failed": (run, { id, ...failure }) =>
    run.setTask(id, { status: "failed", failure, failures: run.task(id).failures + 1 }),
  "model.requested": (run) => run.set({ modelRequests: run.progress.modelRequests + 1 }),
  "model.replied": () => {},
  "candidate.frozen": (run, candidate) => run.set({ candidate }),
  "run.judged"(run, { evidence, checks, proof }) {
    const verdict = checks.verdict === "passed"
      ? { execution: "succeeded", verification: "verified" } as const
      : { execution: "failed", verification: "violated" } as const;
    run.set({ evidence, checks, ...(proof && { proof }), ...verdict });
  },
  "run.stopped"(run, { execution, reason }) {
    run.interruptTasks();
    run.set({ execution, stopReason: reason });
  },
  "cancel.requested": (run, { generation }) => run.set({ isCancelRequested: generation === run.progress.generation }),
  "run.superseded": (run, { successor }) => run.set({ successor }),
  "run.applied": (run, { save, skipped }) => run.set({ application: { save, skipped } }),
  "publish.intended": () => {},
  "run.published": (run, { commit }) => run.set({ published: commit }),
};

export function reduce(state: State, event: RunEvent, at: string): void {
  const run = new Editor(state);
  const isInPlace = Object.hasOwn(REDUCERS, event.type) && run.exists !== (event.type === "run.started");
  if (!isInPlace) throw damaged(`a run has an event of type ${event.type} where there can be none.`);
  (REDUCERS[event.type] as (run: Editor, data: unknown, at: string) => void)(run, event.data, at);
  run.set({ revision: run.progress.revision + 1 });
  const command = commandOf(event);
  if (command) state.set(`command/${command.id}`, command.digest);
}

/** Each run is a stream of its own, named `run/ID`. */
export const RUNS: Stream<RunEvent> = {
  name: "run/",
  version: 2,
  classes: {
    "run.started": "fact",
    "generation.opened": "fact",
    "means.chosen": "fact",
    "worker.assigned": "fact",
    // These two repeat what workers say of themselves.
    "worker.refused": "claim",
    "workers.awaited": "claim",
    "task.started": "fact",
    "task.succeeded": "fact",
    "task.failed": "fact",
    "model.requested": "fact",
    "model.replied": "claim",
    "candidate.frozen": "fact",
    "run.judged": "fact",
    "run.stopped": "fact",
    "cancel.requested": "claim",
    "run.superseded": "fact",
    "run.applied": "fact",
    "publish.intended": "fact",
    "run.published": "fact",
  },
  reduce,
};

export function streamOf(runId: string): Stream<RunEvent> {
  return { ...RUNS, name: RUNS.name + runId };
}
