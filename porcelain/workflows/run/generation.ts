import { textsIn } from "../../../plumbing/checks/judges.ts";
import type { Pins } from "../../../plumbing/checks/pins.ts";
import type { Contract } from "../../../plumbing/contract/contract.ts";
import type { Model } from "../../../plumbing/model/agent-loop.ts";
import type { Executor } from "../../../plumbing/sandbox/executor.ts";
import type { Environment } from "../../../plumbing/sandbox/policy/environment.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { sinceBoot } from "../../../plumbing/system/clock.ts";
import type { RunEvent } from "./events.ts";
import { appendIn } from "./guards.ts";
import { type ProcessOwner, readState } from "./history.ts";
import type { RunRows, Setup } from "./model.ts";
import { protectedBy } from "./work.ts";

/** Thrown to end a generation without a verdict. */
export class Stop {
  constructor(readonly execution: "paused" | "failed" | "quarantined", readonly reason: string) {}

  toString(): string {
    return this.reason;
  }
}

export const CANCELLED = new Stop("paused", "It was cancelled.");
export const TIME_UP = new Stop("paused", "The time for writing ran out.");

/** One owner's turn at a run: what its tasks and its checks share. */
export class Generation {
  readonly pins: Pins;
  readonly #controller = new AbortController();

  constructor(
    readonly store: Store,
    readonly setup: Setup,
    readonly contract: Contract,
    readonly number: number,
    readonly environment: Environment,
    private readonly executor: Executor,
    /** Present when the writer is a model that has yet to do its work. */
    readonly model?: Model,
  ) {
    this.pins = {
      tree: setup.base,
      protect: protectedBy(contract, textsIn(store.objects, setup.base)),
      unprotect: [...contract.unprotect, ...setup.unprotected],
    };
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Ends every process. The first cause is the one that is kept. */
  stop(cause: unknown): void {
    this.#controller.abort(cause);
  }

  look<Result>(at: (run: RunRows) => Result): Result {
    return readState(this.store, this.setup.runId, at);
  }

  record(...events: RunEvent[]): void {
    appendIn(this.store, this.setup.runId, this.number, events);
  }

  /** Runs processes for a task, or for the run's own checks, within the budget. It throws if one was stopped from outside. */
  executorFor(purpose: Pick<ProcessOwner, "task" | "attempt">, deadline: number): Executor {
    const owner: ProcessOwner = { run: this.setup.runId, generation: this.number, ...purpose };
    const { maxOutputBytes: outputLimit, cleanupMs } = this.contract.budget;
    return async (request) => {
      this.signal.throwIfAborted();
      const timeoutMs = deadline - sinceBoot();
      const receipt = await this.executor({
        ...request,
        owner,
        timeoutMs,
        outputLimit,
        cleanupMs,
        signal: this.signal,
      });
      if (receipt.ending === "quarantined") {
        throw new Stop("quarantined", "A process was still alive after the time for cleanup.");
      }
      if (receipt.ending === "cancelled") throw this.signal.reason;
      return receipt;
    };
  }
}
