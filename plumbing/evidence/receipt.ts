import type { TreeId } from "../store/id.ts";

export type SandboxKind = "overlay" | "copy" | "unconfined";

/** Only `exited` can be a pass. `quarantined` means that something of it was still alive after the time for cleanup. */
export type Ending = "exited" | "timeout" | "output-limit" | "cancelled" | "quarantined";

export interface CapturedOutput {
  /** SHA-256 of the raw bytes. */
  readonly digest: string;
  readonly bytes: number;
  /** The start and the end, with credentials redacted. */
  readonly text: string;
}

/** Something that the process could see besides the tree and the system. */
export interface ReceiptMount {
  readonly path: string;
  readonly kind: "toolchain" | "cache" | "dependencies" | "granted";
  readonly fingerprint?: string;
}

export interface ReceiptWorker {
  /** What the holder of the key calls itself. */
  readonly name: string;
  /** SHA-256 of its public key. */
  readonly key: string;
  /** This worker's turn at the job. */
  readonly lease: string;
  /** A digest of the job: its run, generation, task, attempt, input and command. */
  readonly job: string;
  /** The worker's signature over the rest of the receipt. */
  readonly signature?: string;
}

/** What gil saw of one process. */
export interface Receipt {
  readonly id: string;
  readonly argv: readonly string[];
  readonly tree: TreeId;
  readonly sandbox: SandboxKind;
  /** A digest of the kernel, the sandbox's arguments and the executables. */
  readonly environment: string;
  readonly mounts: readonly ReceiptMount[];
  /** The names of the variables that were granted. */
  readonly variables: readonly string[];
  readonly ending: Ending;
  readonly exitCode: number | null;
  readonly signal: string | null;
  readonly startedAt: string;
  readonly endedAt: string;
  readonly durationMs: number;
  readonly stdout: CapturedOutput;
  readonly stderr: CapturedOutput;
  /** Present when a worker on another machine ran it. */
  readonly worker?: ReceiptWorker;
}

export function succeeded(receipt: Receipt): boolean {
  return receipt.ending === "exited" && receipt.exitCode === 0;
}

/** The shell's statuses for a program that is missing or cannot be executed. */
export function couldNotRun({ ending, exitCode }: Pick<Receipt, "ending" | "exitCode">): boolean {
  return ending === "exited" && (exitCode === 126 || exitCode === 127);
}
