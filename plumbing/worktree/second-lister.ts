import { ifPossible } from "../store/files.ts";
import type { FolderReader } from "./folder-reader.ts";
import type { Listing } from "./listing.ts";
import { startWorker } from "./start-worker.ts";
import type { StatCache } from "./stat-cache.ts";

/** With a smaller stat cache, the walk would be over before a worker had started. */
const BYTES_WORTH_A_WORKER = 2_000_000;

/** What each cached folder has come to. A folder is listed by whichever side claims it first. */
export const CLAIM = { open: 0, taken: 1, unchanged: 2 } as const;

export interface ListerJob {
  readonly paths: readonly string[];
  /** Holds the cached listings. `spans` has each one's offset in bytes and length in words. */
  readonly listings: ArrayBufferLike;
  readonly spans: Uint32Array;
  readonly claims: Int32Array;
}

/**
 * Nearly all of a clean scan is the kernel's time for one `statx` a file, so a second thread halves it. The worker goes
 * through the cached folders from the far end, and marks each whose listing is as cached. The walk then need not list it.
 */
export class SecondLister implements Disposable {
  readonly #worker?: Worker;

  /** The worker starts while the cache is being loaded. */
  constructor(cacheFile: string | undefined) {
    const size = cacheFile ? ifPossible(() => Deno.statSync(cacheFile).size) ?? 0 : 0;
    if (size < BYTES_WORTH_A_WORKER || navigator.hardwareConcurrency < 2) return;
    this.#worker = startWorker("list-worker");
    // It is only a help. If it fails, the walk lists what it would have.
    this.#worker.onerror = (event) => event.preventDefault();
  }

  /** `base` has all its listings in one shared buffer. */
  help(reader: FolderReader, root: string, base: StatCache): FolderReader {
    if (!this.#worker || base.size === 0) return reader;
    const paths: string[] = [];
    const spans = new Uint32Array(base.size * 2);
    const indexes = new Map<Listing | undefined, number>();
    base.forEach(({ listing }, path) => {
      spans[paths.length * 2] = listing.byteOffset;
      spans[paths.length * 2 + 1] = listing.length;
      indexes.set(listing, paths.length);
      paths.push(path === "" ? root : `${root}/${path}`);
    });
    const claims = new Int32Array(new SharedArrayBuffer(base.size * 4));
    this.#worker.postMessage({ paths, listings: base.get("")!.listing.buffer, spans, claims } satisfies ListerJob);

    return {
      status: reader.status,
      list(path: string, known?: Listing): Listing {
        const index = indexes.get(known);
        const claim = index === undefined ? CLAIM.taken : Atomics.exchange(claims, index, CLAIM.taken);
        return claim === CLAIM.unchanged ? known! : reader.list(path, known);
      },
    };
  }

  [Symbol.dispose](): void {
    this.#worker?.terminate();
  }
}
