import { ifPossible } from "../base/files.ts";
import { maxNewWorkers, startWorker } from "../base/threads.ts";
import type { FolderReader } from "../system/folder-reader.ts";
import { libc } from "../system/libc.ts";
import type { Listing } from "../system/listing.ts";
import { BYTES_WORTH_A_THREAD } from "./cache-file.ts";
import type { StatCache } from "./folder-record.ts";
import { type CachedListings, jobFor, type RecheckJob, RecheckRunner } from "./recheck-job.ts";
import type { Lister } from "./walk.ts";

/** Scans that overlap share one worker, which takes their jobs in order and ends with the last of them. */
const WORKERS = new Map<Rechecker, Worker>();

function newWorker(): Worker | undefined {
  if (navigator.hardwareConcurrency < 2 || !libc() || maxNewWorkers() === 0) return undefined;
  const worker = startWorker("list-worker", import.meta.url);
  worker.onerror = (event) => event.preventDefault();
  return worker;
}

/**
 * Finds the cached folders whose listings are still valid. Nearly all of that is the kernel's time for one `statx` a file, so
 * a second thread halves it.
 */
export class Rechecker implements Disposable {
  readonly #jobs: RecheckJob[] = [];

  constructor(private readonly root: string) {}

  /** This blocks for as long as a large cache takes to read, so call it once that has begun. */
  startWorkerFor(cacheFile: string): void {
    const size = ifPossible(() => Deno.statSync(cacheFile).size) ?? 0;
    if (size < BYTES_WORTH_A_THREAD) return;
    const [worker = newWorker()] = WORKERS.values();
    if (worker) WORKERS.set(this, worker);
  }

  /** The worker begins on a cache file while this thread is still parsing it. */
  begin(contents: CachedListings): void {
    const job = jobFor(this.root, contents);
    this.#jobs.push(job);
    WORKERS.get(this)?.postMessage(job);
  }

  /** `cache` is from the files that were begun. */
  finish(cache: StatCache, reader: FolderReader): Lister {
    const changed = new Map<string, Listing>();
    for (const job of this.#jobs.toReversed()) {
      for (const path of new RecheckRunner(job, reader.matches).finish()) {
        const listing = cache.get(path)?.listing;
        // The other file may have a later listing of this folder.
        if (listing?.buffer === job.parts.buffer) changed.set(path, listing);
      }
    }
    this[Symbol.dispose]();

    const stale = new Set(changed.values());
    return {
      isUnchanged: (path) => !changed.has(path),
      list: (path, cached) => (cached && !stale.has(cached) ? cached : reader.list(path)),
    };
  }

  [Symbol.dispose](): void {
    if (WORKERS.size === 1) WORKERS.get(this)?.terminate();
    WORKERS.delete(this);
  }
}
