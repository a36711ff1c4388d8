/** What `decide` is told, and what it can ask for. */
import type { CheckReport } from "../../../plumbing/checks/check-report.ts";
import type { CheckRun } from "../../../plumbing/checks/run-checks.ts";
import type { Receipt } from "../../../plumbing/evidence/receipt.ts";
import type { RunProof } from "../../../plumbing/proof/proof.ts";
import type { ObjectId, TreeId } from "../../../plumbing/store/id.ts";
import type { ChosenServers, RunEvent } from "./events.ts";
import type { CommandRecord, Setup, StoppedAs, TaskFailure, TaskResult } from "./state.ts";
import type { Task } from "./tasks.ts";

/** Ends a generation without a verdict. It is thrown through whatever is running. */
export class Stop {
  constructor(readonly execution: StoppedAs, readonly reason: string) {}

  toString(): string {
    return this.reason;
  }
}

export const CANCELLED: Stop = new Stop("paused", "It was cancelled.");
export const TIME_UP: Stop = new Stop("paused", "The time for writing ran out.");

/** The run's checks on its candidate. Its `verdict` is `passed` only if the proof, where there is one, also holds. */
export interface Verification extends CheckRun {
  readonly proof?: RunProof;
  /** Of the processes that the proof started. */
  readonly proofReceipts?: readonly Receipt[];
}

/** Work that the driver does with no lock held. */
export type Need =
  /** Merge the output of the task's ancestors, and look for an earlier run's result for that input. */
  | { readonly kind: "prepare"; readonly task: Task }
  /** `attempt` is an index into the task's attempts. */
  | { readonly kind: "attempt"; readonly task: Task; readonly attempt: number; readonly input: TreeId }
  /** Merge every task's output into the candidate. */
  | { readonly kind: "merge" }
  | { readonly kind: "check"; readonly tree: TreeId; readonly deadline: number }
  | { readonly kind: "sign"; readonly result: Verification }
  /** End the processes that are still running, and wait for them. */
  | { readonly kind: "stop"; readonly stop: Stop };

/** What came of a need. Times are in milliseconds since boot. */
export type Outcome =
  | {
    readonly kind: "prepared";
    readonly task: Task;
    readonly input: TreeId;
    readonly adoptable?: TaskResult;
    readonly now: number;
  }
  | { readonly kind: "attempt-succeeded"; readonly task: Task; readonly result: TaskResult }
  | { readonly kind: "attempt-failed"; readonly task: Task; readonly failure: TaskFailure }
  /** `excess` says how the candidate is over the budget, if it is. */
  | { readonly kind: "merged"; readonly tree: TreeId; readonly excess?: string; readonly now: number }
  | { readonly kind: "checked"; readonly result: Verification; readonly hasSameKey: boolean }
  | { readonly kind: "signed"; readonly evidence: ObjectId; readonly checks: CheckReport; readonly proof?: RunProof }
  | { readonly kind: "stopped"; readonly stop: Stop };

/** An event that is only noted: nothing follows from it. */
export type Observation = Extract<
  RunEvent,
  { type: "model.replied" | "worker.assigned" | "worker.refused" | "workers.awaited" }
>;

/** What a running generation says. */
export type GenerationInput =
  | Outcome
  /** Asks for more to do. `active` has the ids of the tasks being worked on, and null for work on the run as a whole. */
  | { readonly kind: "schedule"; readonly active: ReadonlySet<string | null> }
  /** Asks to spend one of the writer's model requests. If none is left, no event results. */
  | { readonly kind: "request-model"; readonly task: Task }
  | { readonly kind: "observed"; readonly event: Observation };

/** What the run's owner says on a caller's behalf, between generations. */
type OwnerInput =
  & { readonly command: CommandRecord | null }
  & (
    | { readonly kind: "recover"; readonly retried: readonly string[]; readonly servers: ChosenServers }
    | { readonly kind: "supersede"; readonly successor: string }
  );

/** An input with a `generation` is refused unless the run is still in that one. */
export type Input =
  | {
    readonly kind: "start";
    readonly setup: Setup;
    readonly command: CommandRecord | null;
    readonly servers: ChosenServers;
  }
  | { readonly kind: "cancel"; readonly isOwned: boolean }
  | (GenerationInput | OwnerInput) & { readonly generation: number };
