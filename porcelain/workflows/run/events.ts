import type { CheckReport } from "../../../plumbing/checks/check-report.ts";
import type { EventOf } from "../../../plumbing/journal/stream.ts";
import type { Reply } from "../../../plumbing/model/agent-loop.ts";
import type { RunProof } from "../../../plumbing/proof/proof.ts";
import type { WorkerId } from "../../../plumbing/remote/pending-job.ts";
import type { ObjectId, TreeId } from "../../../plumbing/store/id.ts";
import type { Application, CommandRecord, Setup, StoppedAs, TaskFailure, TaskResult } from "./state.ts";

/** The servers that a generation was given: as flags to give again, and the workers' address if it has any. */
export interface ChosenServers {
  readonly flags: readonly string[];
  readonly server?: string;
}

export interface EventData {
  "run.started": Setup & { command: CommandRecord | null };
  "generation.opened": { generation: number; retried: readonly string[]; command: CommandRecord | null };
  "means.chosen": ChosenServers;
  "worker.assigned": { task: string | null; worker: WorkerId };
  "worker.refused": { reason: string; worker: WorkerId | null };
  "workers.awaited": { cause: string | null };
  "task.started": { id: string; attempt: number; input: TreeId };
  "task.succeeded": TaskResult & { id: string };
  "task.failed": TaskFailure & { id: string };
  "model.requested": { id: string };
  "model.replied": { id: string; reply: Reply };
  "candidate.frozen": { tree: TreeId; verifyDeadline: number };
  "run.judged": { evidence: ObjectId; checks: CheckReport; proof?: RunProof };
  "run.stopped": { execution: StoppedAs; reason: string };
  "cancel.requested": { generation: number };
  "run.superseded": { successor: string; command: CommandRecord | null };
  "run.applied": Application & { command: CommandRecord | null };
  "publish.intended": { parent: string; commit: string };
  "run.published": { commit: string; command: CommandRecord | null };
}

export type RunEvent = EventOf<EventData>;

/** The record of the caller's command that an event carries, if it is the first event of one. */
export function commandOf({ data }: Pick<RunEvent, "data">): CommandRecord | null | undefined {
  return "command" in data ? data.command : undefined;
}
