import type { Pins } from "../../../plumbing/checks/pins.ts";
import { Refusal } from "../../../plumbing/cli/refusal.ts";
import type { Contract } from "../../../plumbing/contract/contract.ts";
import { sinceBoot } from "../../../plumbing/sandbox/clock.ts";
import type { Environment } from "../../../plumbing/sandbox/environment.ts";
import type { Executor } from "../../../plumbing/sandbox/executor.ts";
import { sleep } from "../../../plumbing/store/lock.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import type { RunEvent } from "./events.ts";
import { appendIn } from "./guards.ts";
import { glance, type ProcessOwner } from "./history.ts";
import type { RunRows, Setup } from "./model.ts";

const SIGNAL_GRACE_MS = 100;

/** Thrown to end a generation without a verdict. */
export class Stop {
  constructor(readonly execution: "paused" | "failed" | "quarantined", readonly reason: string) {}
}

export const CANCELLED = new Stop("paused", "It was cancelled.");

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
  ) {
    this.pins = {
      tree: setup.base,
      protect: contract.protect,
      unprotect: [...contract.unprotect, ...setup.unprotected],
    };
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Ends every process. The first cause is the one that is kept. */
  stop(cause: Stop): void {
    this.#controller.abort(cause);
  }

  look<Result>(at: (run: RunRows) => Result): Result {
    return glance(this.store, this.setup.runId, at);
  }

  record(...events: RunEvent[]): void {
    appendIn(this.store, this.setup.runId, this.number, events);
  }

  /** Runs processes for a task, or for the run's own checks, within the budget. It throws if one was stopped from outside. */
  executorFor(task: string | null, deadline: number): Executor {
    const owner: ProcessOwner = { run: this.setup.runId, generation: this.number, task };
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
      }).catch((error) => this.#unlessCancelled(error));
      if (receipt.ending === "quarantined") {
        throw new Stop("quarantined", "A process was still alive after the time for cleanup.");
      }
      if (receipt.ending === "cancelled") throw this.signal.reason;
      // Ctrl-C reaches the sandbox itself, sometimes before it reaches gil. A command's own death shows as a status.
      if (
        receipt.ending === "exited" && receipt.sandbox !== "unconfined" &&
        /^SIG(INT|TERM|HUP)$/.test(receipt.signal ?? "")
      ) throw CANCELLED;
      return receipt;
    };
  }

  /** A sandbox that Ctrl-C ended while it was starting looks broken, and gil's own signal may still be on its way. */
  async #unlessCancelled(error: unknown): Promise<never> {
    if (!(error instanceof Refusal) || error.code !== "no-sandbox") throw error;
    await sleep(SIGNAL_GRACE_MS);
    throw this.signal.reason === CANCELLED ? CANCELLED : error;
  }
}
