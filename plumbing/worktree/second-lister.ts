import type { FolderReader } from "./folder-reader.ts";
import { startWorker } from "./start-worker.ts";
import type { StatCache } from "./stat-cache.ts";

/** Below this, the walk would be over before a worker had started. */
const WORDS_WORTH_A_WORKER = 200_000;

/** What each cached folder has come to. A folder is listed by whichever side claims it first. */
export const CLAIM = { open: 0, taken: 1, unchanged: 2 } as const;

export interface ListerJob {
  readonly paths: readonly string[];
  /** The cached listings end to end, and where each begins, with one more for the end. */
  readonly listings: Uint32Array;
  readonly starts: Uint32Array;
  readonly claims: Int32Array;
}

/**
 * Nearly all of a clean scan is the kernel's time for one `statx` a file, so a second thread halves it. The worker goes
 * through the cached folders from the far end, and marks each whose listing is as cached. The walk then need not list it.
 */
export function withSecondLister(reader: FolderReader, root: string, cache: StatCache): FolderReader & Disposable {
  const records = [...cache.values()];
  const words = records.reduce((sum, { listing }) => sum + listing.length, 0);
  if (words < WORDS_WORTH_A_WORKER || navigator.hardwareConcurrency < 2) {
    return { ...reader, [Symbol.dispose]: () => {} };
  }

  const worker = startWorker("list-worker");
  const paths = Array.from(cache.keys(), (path) => (path === "" ? root : `${root}/${path}`));
  const [listings, starts] = [new Uint32Array(words), new Uint32Array(records.length + 1)];
  records.forEach(({ listing }, index) => {
    listings.set(listing, starts[index]);
    starts[index + 1] = starts[index] + listing.length;
  });
  const claims = new Int32Array(new SharedArrayBuffer(records.length * 4));
  // It is only a help. If it fails, the walk lists what it would have.
  worker.onerror = (event) => event.preventDefault();
  worker.postMessage({ paths, listings, starts, claims } satisfies ListerJob, [listings.buffer]);

  const indexes = new Map(paths.map((path, index) => [path, index]));
  return {
    status: reader.status,
    list(path: string): Uint32Array {
      const index = indexes.get(path);
      const claim = index === undefined ? CLAIM.taken : Atomics.exchange(claims, index, CLAIM.taken);
      return claim === CLAIM.unchanged ? records[index!].listing.slice() : reader.list(path);
    },
    [Symbol.dispose]: () => worker.terminate(),
  };
}
