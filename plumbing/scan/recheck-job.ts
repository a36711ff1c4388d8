import { entryWords, hasFolderStat, type Listing, STAT_WORDS } from "../system/listing.ts";

/** About 500 entries. A longer listing is checked in parts, so that two threads can share one wide folder. */
const WORDS_IN_A_PART = 6000;

/** A row of the table of parts: its folder's number, the word at which its listing is, and its own span of that. */
const PART = { folder: 0, listing: 1, from: 2, to: 3 } as const;
const PART_WORDS = 4;

const OUTCOME = { open: 0, unchanged: 1, changed: 2 } as const;

/** Where the listings of a cache file are. It is in a form that threads share at little cost. */
export interface CachedListings {
  /** The folders' paths, with a NUL between them. */
  readonly paths: string;
  /** The table of parts. Its buffer is the whole file. */
  readonly parts: Uint32Array;
}

/** Listings to compare with their folders. */
export interface RecheckJob extends CachedListings {
  readonly root: string;
  /** The first part that no thread has taken. */
  readonly next: Int32Array;
  readonly outcomes: Uint8Array;
}

type MatchesListing = (folder: string, known: Listing, from: number) => boolean;

/** Where each part of a listing begins. One without its folder's stat record has to be read whole. */
function partStarts(listing: Listing): number[] {
  const starts = [STAT_WORDS];
  if (listing.length <= WORDS_IN_A_PART || !hasFolderStat(listing)) return starts;
  for (let at = STAT_WORDS, last = at; at < listing.length; at += entryWords(listing[at + STAT_WORDS])) {
    if (at - last >= WORDS_IN_A_PART) starts.push(last = at);
  }
  return starts;
}

/** The table's rows for the listing of the folder with this number, which is at this word of the file. */
export function partsOf(listing: Listing, folder: number, at: number): number[] {
  return partStarts(listing).flatMap((from, index, starts) => [folder, at, from, starts[index + 1] ?? listing.length]);
}

export function jobFor(root: string, listings: CachedListings): RecheckJob {
  const outcomes = new Uint8Array(new SharedArrayBuffer(listings.parts.length / PART_WORDS));
  return { ...listings, root, next: new Int32Array(new SharedArrayBuffer(4)), outcomes };
}

/** One thread's work on a job. */
export class RecheckRunner {
  readonly #paths: readonly string[];

  constructor(private readonly job: RecheckJob, private readonly matches: MatchesListing) {
    this.#paths = job.paths.split("\0");
  }

  /** Takes parts until none is left. */
  take(): void {
    const { next, outcomes } = this.job;
    for (let part: number; (part = Atomics.add(next, 0, 1)) < outcomes.length;) this.#recheck(part);
  }

  /** The folders that have changed. The other thread is never waited for: what it has not finished is done again. */
  finish(): string[] {
    this.take();
    for (const part of this.#partsThatAre(OUTCOME.open)) this.#recheck(part);
    return Array.from(this.#partsThatAre(OUTCOME.changed), (part) => this.#folderOf(part));
  }

  *#partsThatAre(outcome: number): Generator<number> {
    for (let part = -1; (part = this.job.outcomes.indexOf(outcome, part + 1)) >= 0;) yield part;
  }

  #folderOf(part: number): string {
    return this.#paths[this.job.parts[part * PART_WORDS + PART.folder]];
  }

  #recheck(part: number): void {
    const { root, parts, outcomes } = this.job;
    const row = part * PART_WORDS;
    const known = new Uint32Array(parts.buffer, parts[row + PART.listing] * 4, parts[row + PART.to]);
    const from = parts[row + PART.from];
    const path = this.#folderOf(part);
    const isAlreadyChanged = from > STAT_WORDS && outcomes[part - 1] === OUTCOME.changed;
    const isUnchanged = !isAlreadyChanged && this.matches(path === "" ? root : `${root}/${path}`, known, from);
    Atomics.store(outcomes, part, isUnchanged ? OUTCOME.unchanged : OUTCOME.changed);
  }
}
