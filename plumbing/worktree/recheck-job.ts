import type { Listing } from "./listing.ts";

/** Cached listings to compare with their folders, in a form that threads share without copying. */
export interface RecheckJob {
  readonly root: string;
  readonly paths: readonly string[];
  readonly buffers: readonly ArrayBufferLike[];
  /** For each listing: its buffer's index, its offset in bytes and its length in words. */
  readonly spans: Uint32Array;
  /** The first folder that no thread has taken. */
  readonly next: Int32Array;
  /** 1 for each folder whose listing was found to hold. */
  readonly unchanged: Uint8Array;
}

/** Takes folders until none is left. */
export function recheckShare(job: RecheckJob, holds: (folder: string, known: Listing) => boolean): void {
  const { root, paths, buffers, spans, next, unchanged } = job;
  for (let index: number; (index = Atomics.add(next, 0, 1)) < paths.length;) {
    const known = new Uint32Array(buffers[spans[index * 3]], spans[index * 3 + 1], spans[index * 3 + 2]);
    if (holds(paths[index] === "" ? root : `${root}/${paths[index]}`, known)) Atomics.store(unchanged, index, 1);
  }
}
