import { messageOf } from "../../../plumbing/base/failure.ts";
import { ifPossible } from "../../../plumbing/base/files.ts";
import { encode } from "../../../plumbing/base/text.ts";
import { attest } from "../../../plumbing/checks/attest.ts";
import { reportOf } from "../../../plumbing/checks/check-report.ts";
import { runChecks } from "../../../plumbing/checks/run-checks.ts";
import { putBytes, writeObjects } from "../../../plumbing/store/object-writer.ts";
import type { TaskView } from "../../view/run.ts";
import { hasKeyOf } from "./environment.ts";
import { CANCELLED, type Generation, Stop } from "./generation.ts";
import type { RunRows } from "./model.ts";
import { unscannedFiles } from "./unscanned.ts";
import { taskViews } from "./view.ts";
import { writeCandidate } from "./write.ts";

const WATCH_EVERY_MS = 100;

/** For whoever is waiting on a run. */
export interface Attendance {
  /** Aborting it pauses the run, as `gil run cancel` does. */
  readonly signal?: AbortSignal;
  /** Told the tasks' states about ten times a second. */
  readonly onProgress?: (tasks: readonly TaskView[], isVerifying: boolean) => void;
}

/** Checkpoints are not verification: the whole candidate gets every check afresh. */
async function verifyCandidate(generation: Generation): Promise<void> {
  const { store, setup, contract, environment, pins } = generation;
  const { tree, verifyDeadline } = generation.look(({ progress }) => progress.candidate!);
  const executor = generation.executorFor({ task: null }, verifyDeadline);
  const run = await runChecks(store, environment, {
    tree,
    checks: contract.checks,
    pins,
    executor,
    timeoutMs: contract.budget.verifyMs,
  });
  if (!hasKeyOf(setup)) throw new Stop("paused", "The signing key changed while it was running.");

  const { runId, contractDigest, base: baseDigest } = setup;
  const unscanned = await unscannedFiles(store, setup.base, tree);
  const envelope = attest(store, run, { runId, contractDigest, baseDigest, generation: generation.number, unscanned });
  const evidence = writeObjects(store.db, (writer) => putBytes(writer, encode(JSON.stringify(envelope))));
  generation.record({ type: "run.judged", data: { evidence, checks: reportOf(run) }, objects: [evidence] });
}

/** Passes on a cancellation from this process or from another, or a failed write. Syncs, and reports progress. */
function attend(generation: Generation, { signal, onProgress }: Attendance): Disposable {
  const cancel = (): void => generation.stop(CANCELLED);
  signal?.addEventListener("abort", cancel);
  if (signal?.aborted) cancel();
  // The error takes a while to reach the scheduler, during which another task could let its own process through.
  generation.store.db.onFailedWrite = (error) => generation.stop(error);

  function report(run: RunRows): void {
    if (run.progress.isCancelRequested) cancel();
    onProgress?.(taskViews(run, generation.contract, true), run.progress.candidate !== null);
  }
  const timer = setInterval(() => {
    // A failing read is for the work itself to meet and report.
    ifPossible(() => generation.look(report));
  }, WATCH_EVERY_MS);

  return {
    [Symbol.dispose](): void {
      clearInterval(timer);
      generation.store.db.onFailedWrite = undefined;
      signal?.removeEventListener("abort", cancel);
    },
  };
}

/** Takes a run as far as it can go. Whatever stops it, every process that it started has been awaited. */
export async function conduct(generation: Generation, attendance: Attendance): Promise<void> {
  using _attending = attend(generation, attendance);
  try {
    if (!generation.look(({ progress }) => progress.candidate)) await writeCandidate(generation);
    await verifyCandidate(generation);
  } catch (cause) {
    if (cause instanceof Stop) return generation.record({ type: "run.stopped", data: { ...cause } });
    // A write that reported failure may still have reached the disk, and been the verdict.
    ifPossible(() => {
      const isOpen = generation.look(({ progress }) => progress.execution === "running");
      if (isOpen) generation.record({ type: "run.stopped", data: { execution: "paused", reason: messageOf(cause) } });
    });
    throw cause;
  }
}
