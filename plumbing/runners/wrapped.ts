/** What every runner behind a wrapper leaves in its folder: where it started, and its exit status if it ended. */
import { failed, type RawResult, type Reading, type RunFolder, UNFINISHED } from "./adapter.ts";

const LONGEST_TAIL = 1500;

export function startFolder(run: RunFolder): string {
  return run.read("folder")?.replace(/\n$/, "") ?? ".";
}

/** Whether the command told the runner to stop at a failure, and there was one. */
export function hasFailedFast(results: readonly RawResult[], run: RunFolder): boolean {
  return run.names().includes("fail-fast") && results.some(({ status }) => status === "failed");
}

/** A runner that fails before it has any result, as on a bad manifest, could not load what it was started on. */
export function withExitStatus(reading: Reading, run: RunFolder, output: string): Reading {
  const status = run.read("status");
  const wasKilled = Number(status) > 128;
  if (!status || wasKilled) return { ...reading, problem: reading.problem ?? UNFINISHED };
  if (hasFailedFast(reading.results, run)) return { ...reading, stoppedEarly: true };
  if (Number(status) === 0 || reading.results.length > 0 || reading.problem) return reading;
  return { results: [{ unit: startFolder(run), title: [], ...failed("load", output.slice(-LONGEST_TAIL)) }] };
}
