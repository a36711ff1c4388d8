/** Runs a generation: asks `decide` what is needed, meets each need, and submits what came of it. */
import { messageOf } from "../../../plumbing/base/failure.ts";
import { ifPossible } from "../../../plumbing/base/files.ts";
import { sinceBoot } from "../../../plumbing/system/clock.ts";
import type { InspectedRun } from "../../view/run.ts";
import { adoptableResult, predecessorsOf } from "./adopt.ts";
import { runAttempt } from "./attempt.ts";
import { Generation } from "./generation.ts";
import { readHistory } from "./history.ts";
import { describe } from "./inspect.ts";
import { Merger } from "./merge.ts";
import { CANCELLED, type Need, type Outcome, Stop } from "./needs.ts";
import type { PreparedGeneration } from "./prepare-generation.ts";
import type { ControlOptions } from "./run-options.ts";
import { excessIn } from "./scope.ts";
import type { RunState } from "./state.ts";
import { graphOf } from "./tasks.ts";
import { checkCandidate, signVerdict } from "./verify.ts";
import { taskViews } from "./view.ts";

const WATCH_EVERY_MS = 100;

/** Takes a run as far as it can go, once the start of this generation has been submitted. */
export async function runGeneration(prepared: PreparedGeneration, options: ControlOptions): Promise<InspectedRun> {
  const generation = await Generation.open(prepared);
  {
    using _watching = watch(generation, options);
    await new Driver(generation).run();
  }
  const { store, runId } = prepared.run;
  return await describe(store, readHistory(store, runId), false);
}

class Driver {
  /** The work in progress, by the id of its task. Null is for work on the run as a whole. */
  readonly #active = new Map<string | null, Promise<void>>();
  readonly #errors: unknown[] = [];
  readonly #merger: Merger;
  #predecessors?: readonly RunState[];

  constructor(private readonly generation: Generation) {
    const { store, setup, contract } = generation;
    this.#merger = new Merger(store, graphOf(contract), setup.base, (id) => {
      return generation.readState((run) => run.task(id).result!);
    });
  }

  /** After an error nothing more is started, the rest is awaited, and the first cause is the one that is recorded. */
  async run(): Promise<void> {
    this.#startAllReady();
    while (this.#active.size > 0) {
      await Promise.race(this.#active.values());
      this.#startAllReady();
    }
    if (this.#errors.length === 0) return;

    const [cause] = this.#errors;
    if (cause instanceof Stop) return void this.generation.submit({ kind: "stopped", stop: cause });
    // The store may be what failed. A run that could not say that it stopped reads as paused all the same.
    ifPossible(() => this.generation.submit({ kind: "stopped", stop: new Stop("paused", messageOf(cause)) }));
    throw cause;
  }

  #startAllReady(): void {
    try {
      while (this.#errors.length === 0) {
        const { need } = this.generation.submit({ kind: "schedule", active: new Set(this.#active.keys()) });
        if (!need) return;
        const id = "task" in need ? need.task.id : null;
        this.#active.set(id, this.#follow(need).finally(() => this.#active.delete(id)));
      }
    } catch (error) {
      this.#fail(error);
    }
  }

  /** Meets a need, and then each one that its outcome leads to. */
  async #follow(first: Need): Promise<void> {
    try {
      let need: Need | undefined = first;
      while (need) need = this.generation.submit(await this.#meet(need)).need;
    } catch (error) {
      this.#fail(error);
    }
  }

  #meet(need: Need): Outcome | Promise<Outcome> {
    const { generation } = this;
    switch (need.kind) {
      case "prepare": {
        generation.signal.throwIfAborted();
        const { task } = need;
        const input = this.#merger.inputOf(task);
        this.#predecessors ??= predecessorsOf(generation);
        const adoptable = adoptableResult(generation, this.#predecessors, task, input);
        return { kind: "prepared", task, input, adoptable, now: sinceBoot() };
      }
      case "attempt":
        return runAttempt(generation, need.task, need.attempt, need.input);
      case "merge": {
        const tree = this.#merger.candidate();
        const excess = excessIn(generation.store, generation.setup.base, tree, generation.contract.budget);
        return { kind: "merged", tree, excess, now: sinceBoot() };
      }
      case "check":
        return checkCandidate(generation, need.tree, need.deadline);
      case "sign":
        return signVerdict(generation, need.result);
      case "stop":
        throw need.stop;
    }
  }

  #fail(error: unknown): void {
    this.#errors.push(error);
    this.generation.abort(new Stop("paused", "Another task could not go on."));
  }
}

/** Aborts the generation on a cancellation, from this process or another, or on a failed write. Reports progress. */
function watch(generation: Generation, { signal, onProgress }: ControlOptions): Disposable {
  const cancel = (): void => generation.abort(CANCELLED);
  signal?.addEventListener("abort", cancel);
  if (signal?.aborted) cancel();
  // The error takes a while to reach the driver, during which another task could let its own process through.
  generation.store.db.onFailedWrite = (error) => generation.abort(error);

  function report(run: RunState): void {
    if (run.progress.isCancelRequested) cancel();
    onProgress?.(taskViews(run, generation.contract, true), run.progress.candidate !== null);
  }
  // A failing read is for the work itself to meet and report.
  const timer = setInterval(() => ifPossible(() => generation.readState(report)), WATCH_EVERY_MS);

  return {
    [Symbol.dispose](): void {
      clearInterval(timer);
      generation.store.db.onFailedWrite = undefined;
      signal?.removeEventListener("abort", cancel);
    },
  };
}
