import { ifPossible } from "../base/files.ts";
import { type CacheFile, readCacheFile, wordsIn, writeCacheFile } from "./cache-file.ts";
import type { FolderRecord, StatCache } from "./folder-record.ts";
import type { CachedListings } from "./recheck-job.ts";

/** The base is rewritten once this share of it is out of date. */
const MOST_RECENT_SHARE = 1 / 8;
/** A base of fewer words is rewritten for any change. */
const WORDS_WORTH_KEEPING = 1 << 16;

/** A stat cache on disk: a base file, and a small one with what has changed since that was written. */
export interface SavedCache {
  readonly records: StatCache;
  /** Best effort: without the files, the next scan is only slower. */
  update(records: StatCache): void;
}

/** Empty if the files are missing or damaged. `onContents` is told at once of each file that is used. */
export async function loadStatCache(file: string, onContents: (contents: CachedListings) => void): Promise<SavedCache> {
  const saved = await readCacheFile(file, 0, onContents);
  const base: StatCache = saved?.records ?? new Map();
  // A record is valid only beneath the records that it was made with, so the recent ones name their base.
  const recentFile = `${file}.recent`;
  const recent = saved && await readCacheFile(recentFile, saved.checksum, onContents);
  const records = recent ? updated(base, recent) : base;

  function update(present: StatCache): void {
    if (present === records || (present.size === records.size && differing(present, records).size === 0)) return;
    const [changed, baseWords] = [differing(present, base), wordsIn(base)];
    if (saved && baseWords >= WORDS_WORTH_KEEPING && wordsIn(changed) < baseWords * MOST_RECENT_SHARE) {
      writeCacheFile(recentFile, saved.checksum, changed, [...base.keys()].filter((path) => !present.has(path)));
    } else {
      ifPossible(() => Deno.removeSync(recentFile));
      writeCacheFile(file, 0, present);
    }
  }
  return { records, update };
}

function updated(base: StatCache, recent: CacheFile): StatCache {
  const records = new Map(base);
  recent.records.forEach((record, path) => records.set(path, record));
  recent.removed.forEach((path) => records.delete(path));
  return records;
}

function differing(records: StatCache, others: StatCache): StatCache {
  const found = new Map<string, FolderRecord>();
  records.forEach((record, path) => others.get(path) !== record && found.set(path, record));
  return found;
}
