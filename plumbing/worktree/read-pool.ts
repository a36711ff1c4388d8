import { MIB } from "../cli/input.ts";
import type { Progress } from "../cli/progress.ts";
import { type ExitStatus, Refusal, type RefusalFields } from "../cli/refusal.ts";
import { sleep } from "../store/lock.ts";
import type { ObjectSink } from "../store/object-writer.ts";
import { type LeafRequest, type Reading, readLeaf } from "./read-leaf.ts";
import { startWorker } from "./start-worker.ts";

/** Work is weighed in bytes, with a charge for opening each file. */
const WEIGHT_PER_FILE = 8 << 10;
const BATCH_WEIGHT = 4 * MIB;
/** Below this, starting workers costs more than they save. */
const BATCHES_WORTH_WORKERS = 8;
const BATCHES_AHEAD = 4;
/** Each worker costs about 70 MB, and they all queue for one database. */
const MOST_WORKERS = 4;
const LISTEN_EVERY_MS = 25;

export type ToWorker =
  | { readonly kind: "read"; readonly requests: readonly LeafRequest[]; readonly database?: string }
  | { readonly kind: "finish" };

export type FromWorker =
  | { readonly kind: "readings"; readonly readings: readonly Reading[] }
  | { readonly kind: "finished" }
  | { readonly kind: "failed"; readonly refusal: RefusalFields; readonly status: ExitStatus };

interface Job {
  readonly request: LeafRequest;
  readonly done: (reading: Reading) => void;
}

interface Lane {
  readonly worker: Worker;
  readonly sent: Job[][];
  isFinishing: boolean;
}

/** Reads files in this thread when there are few, and in workers that each write to the database when there are many. */
export class ReadPool implements Disposable {
  readonly #queue: Job[][] = [];
  #batch: Job[] = [];
  #batchWeight = 0;
  #lanes: Lane[] = [];
  #isClosed = false;
  #listenedAt = 0;
  #counts = { added: 0, read: 0 };
  readonly #ended = Promise.withResolvers<Error | undefined>();

  /** `database` is the file that `sink` writes to, if it writes. */
  constructor(
    private readonly sink: ObjectSink,
    private readonly database: string | undefined,
    private readonly progress: Progress | undefined,
  ) {}

  add(request: LeafRequest, done: Job["done"]): void {
    this.#counts.added++;
    this.#batch.push({ request, done });
    this.#batchWeight += request.status.size + WEIGHT_PER_FILE;
    if (this.#batchWeight < BATCH_WEIGHT) return;
    this.#closeBatch();
    if (this.#lanes.length === 0 && this.#queue.length >= BATCHES_WORTH_WORKERS) this.#startWorkers();
  }

  /** Set when the caller, busy finding files, should pause so that the workers' answers can arrive. */
  get pause(): Promise<void> | undefined {
    if (this.#lanes.length === 0 || performance.now() - this.#listenedAt < LISTEN_EVERY_MS) return undefined;
    this.#listenedAt = performance.now();
    return sleep(0);
  }

  /** Resolves once every `done` has been called, and whatever the workers read is committed. */
  async finish(): Promise<void> {
    this.#closeBatch();
    this.#isClosed = true;
    if (this.#lanes.length === 0) {
      for (const { request, done } of this.#queue.flat()) done(readLeaf(this.sink, request));
      return;
    }
    this.#lanes.forEach((lane) => this.#feed(lane));
    const failure = await this.#ended.promise;
    if (failure) throw failure;
  }

  [Symbol.dispose](): void {
    for (const { worker } of this.#lanes) worker.terminate();
  }

  #closeBatch(): void {
    if (this.#batch.length > 0) this.#queue.push(this.#batch);
    this.#batch = [];
    this.#batchWeight = 0;
    this.#lanes.forEach((lane) => this.#feed(lane));
  }

  #startWorkers(): void {
    this.#lanes = Array.from({ length: Math.min(navigator.hardwareConcurrency, MOST_WORKERS) }, () => {
      const lane: Lane = { worker: startWorker("read-worker"), sent: [], isFinishing: false };
      lane.worker.onmessage = ({ data }: MessageEvent<FromWorker>) => this.#receive(lane, data);
      lane.worker.onerror = (event) => {
        event.preventDefault();
        this.#ended.resolve(new Error(event.message));
      };
      this.#feed(lane);
      return lane;
    });
  }

  #feed(lane: Lane): void {
    const send = (message: ToWorker): void => lane.worker.postMessage(message);
    while (lane.sent.length < BATCHES_AHEAD && this.#queue.length > 0) {
      const batch = this.#queue.shift()!;
      lane.sent.push(batch);
      send({ kind: "read", requests: batch.map((job) => job.request), database: this.database });
    }
    if (this.#isClosed && this.#queue.length === 0 && !lane.isFinishing) {
      lane.isFinishing = true;
      send({ kind: "finish" });
    }
  }

  #receive(lane: Lane, message: FromWorker): void {
    if (message.kind === "failed") {
      const { code, topic, message: text, hint } = message.refusal;
      this.#ended.resolve(new Refusal(code, { topic, status: message.status }, text, hint));
    } else if (message.kind === "finished") {
      lane.worker.terminate();
      this.#lanes = this.#lanes.filter((other) => other !== lane);
      if (this.#lanes.length === 0) this.#ended.resolve(undefined);
    } else {
      lane.sent.shift()!.forEach((job, index) => job.done(message.readings[index]));
      this.#counts.read += message.readings.length;
      this.progress?.(`Reading files: ${this.#counts.read} of ${this.#counts.added}`);
      this.#feed(lane);
    }
  }
}
