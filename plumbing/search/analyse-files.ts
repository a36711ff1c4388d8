import { sleep } from "../base/async.ts";
import { maxNewWorkers, startWorker } from "../base/threads.ts";
import type { ObjectId } from "../store/id.ts";
import { analyseFile, type Analysis } from "./read-file.ts";

const FILES_IN_BATCH = 8;
/** Below this, starting a worker costs more than it saves. */
const FILES_WORTH_WORKER = 200;
/** Enough to keep the worker busy while FTS5 merges segments, and few enough to bound the memory. */
const BATCHES_AHEAD = 12;

export interface FileVersion {
  readonly path: string;
  readonly id: ObjectId;
}

/** One is enough, since FTS5 takes as long to store a text's tokens as the worker does to make them. */
async function* analyseInWorker(files: readonly FileVersion[]): AsyncGenerator<Analysis> {
  const worker = startWorker("index-worker", import.meta.url);
  const answers = new ReadableStream<Analysis[]>({
    start(controller): void {
      worker.onmessage = ({ data }) => controller.enqueue(data);
      worker.onerror = (event) => {
        event.preventDefault();
        controller.error(new Error(event.message));
      };
    },
  }).getReader();

  try {
    for (let sent = 0, received = 0; received < files.length; received += FILES_IN_BATCH) {
      for (; sent < Math.min(files.length, received + BATCHES_AHEAD * FILES_IN_BATCH); sent += FILES_IN_BATCH) {
        worker.postMessage(files.slice(sent, sent + FILES_IN_BATCH));
      }
      yield* (await answers.read()).value!;
    }
  } finally {
    worker.terminate();
  }
}

/** Each file's analysis, in order. */
export async function* analyseFiles(files: readonly FileVersion[]): AsyncGenerator<Analysis> {
  if (files.length >= FILES_WORTH_WORKER && maxNewWorkers() > 0) return yield* analyseInWorker(files);
  for (const [index, { path, id }] of files.entries()) {
    yield analyseFile(path, id);
    // Progress is drawn by a timer.
    if ((index + 1) % FILES_IN_BATCH === 0) await sleep(0);
  }
}
