import { ifPossible } from "../store/files.ts";
import type { FolderReader } from "./folder-reader.ts";
import { libc } from "./libc.ts";
import type { Listing } from "./listing.ts";
import { type RecheckJob, recheckShare } from "./recheck-job.ts";
import { startWorker } from "./start-worker.ts";
import type { StatCache } from "./stat-cache.ts";
import type { Lister } from "./walk.ts";

/** With a smaller stat cache, the work would be over before a worker had started. */
const BYTES_WORTH_A_WORKER = 3_000_000;

function jobFor(root: string, cache: StatCache): RecheckJob {
  const paths: string[] = [];
  const buffers: ArrayBufferLike[] = [];
  const spans = new Uint32Array(cache.size * 3);
  cache.forEach(({ listing }, path) => {
    if (!buffers.includes(listing.buffer)) buffers.push(listing.buffer);
    spans[paths.length * 3] = buffers.indexOf(listing.buffer);
    spans[paths.length * 3 + 1] = listing.byteOffset;
    spans[paths.length * 3 + 2] = listing.length;
    paths.push(path);
  });
  const next = new Int32Array(new SharedArrayBuffer(4));
  return { root, paths, buffers, spans, next, unchanged: new Uint8Array(new SharedArrayBuffer(cache.size)) };
}

/**
 * Finds the cached folders whose listings still hold. Nearly all of that is the kernel's time for one `statx` a file, so
 * a second thread halves it.
 */
export class Rechecker implements Disposable {
  readonly #worker?: Worker;

  /** The worker starts while the cache is being loaded. */
  constructor(cacheFile: string | undefined) {
    const size = cacheFile ? ifPossible(() => Deno.statSync(cacheFile).size) ?? 0 : 0;
    if (size < BYTES_WORTH_A_WORKER || navigator.hardwareConcurrency < 2 || !libc()) return;
    this.#worker = startWorker("list-worker");
    this.#worker.onerror = (event) => event.preventDefault();
  }

  /** `cache` is as loaded from disk. The worker is never waited for: what it has not confirmed is listed again. */
  recheck(root: string, cache: StatCache, reader: FolderReader): Lister {
    const job = jobFor(root, cache);
    this.#worker?.postMessage(job);
    recheckShare(job, reader.holds);

    const confirmed = new Set<Listing | undefined>();
    let index = 0;
    cache.forEach(({ listing }) => Atomics.load(job.unchanged, index++) && confirmed.add(listing));
    return {
      isUnchanged: (_path, cached) => confirmed.has(cached),
      list: (path, cached) => (confirmed.has(cached) ? cached! : reader.list(path)),
    };
  }

  [Symbol.dispose](): void {
    this.#worker?.terminate();
  }
}
