import { ifPossible } from "./files.ts";
import { MIB } from "./input.ts";

/** V8 reserves 512 MiB for each thread's code, and ends the whole process if it cannot. The rest is to work in. */
const BYTES_RESERVED = 700 * MIB;

function numberAfter(label: string, file: string): number | undefined {
  const found = ifPossible(() => Deno.readTextFileSync(file))?.match(new RegExp(`^${label}\\s+(\\d+)`, "m"));
  return found ? Number(found[1]) : undefined;
}

/** How many more workers this process may start under `ulimit -d`, which counts memory that is only reserved. */
export function maxNewWorkers(): number {
  const limit = numberAfter("Max data size", "/proc/self/limits");
  if (limit === undefined) return Infinity;
  const used = (numberAfter("VmData:", "/proc/self/status") ?? 0) * 1024;
  return Math.max(0, Math.floor((limit - used) / BYTES_RESERVED));
}

/**
 * Starts a worker whose script is beside the module at this URL. The build keeps it there, as JavaScript. Ask
 * `roomForWorkers` first.
 */
export function startWorker(
  name: "read-worker" | "list-worker" | "watch-worker" | "index-worker",
  beside: string,
): Worker {
  const extension = import.meta.url.endsWith(".ts") ? "ts" : "js";
  return new Worker(new URL(`./${name}.${extension}`, beside), { type: "module" });
}

/** A worker's own side of its messages. */
export interface WorkerScope<Received, Sent> {
  onmessage(event: MessageEvent<Received>): void;
  postMessage(message: Sent): void;
}
