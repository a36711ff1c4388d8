import { dirname } from "node:path";
import { decode, encode } from "../cli/text.ts";
import { ifPossible } from "../store/files.ts";
import type { TreeId } from "../store/id.ts";
import type { OuterRules, RuleFiles } from "./ignore-rules.ts";
import type { LeftAlone } from "./left-alone.ts";
import type { Listing } from "./listing.ts";

/** Raised whenever the layout changes, or the same listing could come to give another node. */
export const VERSION = 4;
const PREAMBLE_WORDS = 3;
/** The base is rewritten once this share of it is out of date. */
const MOST_RECENT_SHARE = 1 / 8;
/** A base of fewer words is rewritten for any change. */
const WORDS_WORTH_KEEPING = 1 << 16;

export interface Subfolder {
  readonly name: string;
  readonly mode: number;
  readonly isRequested?: boolean;
}

/** What decides a folder's verdicts, besides the folders above it. */
export interface RuleInputs extends RuleFiles, Partial<OuterRules> {
  readonly hasRepository?: boolean;
  readonly exclude?: string;
  readonly indexStamp?: string;
}

/** What one scan learnt about one folder. */
export interface FolderRecord {
  readonly listing: Listing;
  readonly node: Uint8Array;
  readonly tree: TreeId;
  /** The subfolders to enter, and beside them what each came to, null for one that turned out to be left alone. */
  readonly folders: readonly Subfolder[];
  readonly subtrees: readonly (TreeId | null)[];
  readonly leftAlone: readonly LeftAlone[];
  readonly inputs: RuleInputs;
  readonly restsOnIndex: boolean;
}

export type StatCache = ReadonlyMap<string, FolderRecord>;

/** A stat cache on disk: a base file, and a small one with what has changed since that was written. */
export interface SavedCache {
  /** Their listings are in buffers that threads can share. */
  readonly records: StatCache;
  /** Best effort: without the files, the next scan is only slower. */
  update(records: StatCache): void;
}

interface CacheFile {
  readonly checksum: number;
  readonly records: StatCache;
  /** The folders of the base that are gone. */
  readonly removed: readonly string[];
}

type Header = [path: string, listingWords: number, nodeBytes: number, tree: TreeId, rest: Partial<FolderRecord>];

const NONE: readonly never[] = [];
const NO_INPUTS: RuleInputs = {};

/** Most folders have no subfolders or rules, and leaving those out halves the time to parse. */
function headerOf([path, { listing, node, tree, ...rest }]: [string, FolderRecord]): Header {
  const said = Object.entries(rest).filter(([, value]) =>
    value === true || Object.values(value).some((each) => each !== undefined)
  );
  return [path, listing.length, node.length, tree, Object.fromEntries(said)];
}

function wordsFor(byteCount: number): number {
  return (byteCount + 3) >> 2;
}

function wordsIn(records: StatCache): number {
  return records.values().reduce((sum, { listing, node }) => sum + listing.length + wordsFor(node.length), 0);
}

/** The file is never synced, so after a power cut it can hold anything. */
function checksum(words: Uint32Array): number {
  let sum = 0x811c9dc5;
  for (let index = 1; index < words.length; index++) {
    sum = Math.imul(((sum << 5) | (sum >>> 27)) ^ words[index], 0x9e3779b1);
  }
  return sum >>> 0;
}

function readShared(path: string): Uint8Array {
  using file = Deno.openSync(path);
  const bytes = new Uint8Array(new SharedArrayBuffer(wordsFor(file.statSync().size) * 4));
  for (let size = 0, count: number | null; (count = file.readSync(bytes.subarray(size)));) size += count;
  return bytes;
}

/** Undefined if the file is missing, damaged, or goes with a base that has another checksum. */
function readCacheFile(file: string, base: number | null): CacheFile | undefined {
  const bytes = ifPossible(() => readShared(file));
  if (!bytes) return undefined;
  const words = new Uint32Array(bytes.buffer);
  if (words[1] !== VERSION || words[0] !== checksum(words)) return undefined;

  const text = decode(bytes.subarray(PREAMBLE_WORDS * 4, PREAMBLE_WORDS * 4 + words[2]));
  const [savedBase, headers, removed]: [number | null, Header[], string[]] = JSON.parse(text);
  if (savedBase !== base) return undefined;

  const records = new Map<string, FolderRecord>();
  let at = PREAMBLE_WORDS + wordsFor(words[2]);
  // Indexes, because destructuring arrays is slow in code that runs once.
  for (let index = 0; index < headers.length; index++) {
    const { 0: path, 1: listingWords, 2: nodeBytes, 3: tree, 4: rest } = headers[index];
    const listing = new Uint32Array(bytes.buffer, at * 4, listingWords);
    const node = new Uint8Array(bytes.buffer, (at += listingWords) * 4, nodeBytes);
    const { folders = NONE, subtrees = NONE, leftAlone = NONE, inputs = NO_INPUTS, restsOnIndex = false } = rest;
    records.set(path, { listing, node, tree, folders, subtrees, leftAlone, inputs, restsOnIndex });
    at += wordsFor(nodeBytes);
  }
  return { checksum: words[0], records, removed };
}

function writeCacheFile(file: string, base: number | null, records: StatCache, removed: readonly string[] = []): void {
  const headers = Array.from(records, headerOf);
  const header = encode(JSON.stringify([base, headers, removed]));
  let at = PREAMBLE_WORDS + wordsFor(header.length);

  const words = new Uint32Array(at + wordsIn(records));
  const bytes = new Uint8Array(words.buffer);
  words.set([0, VERSION, header.length]);
  bytes.set(header, PREAMBLE_WORDS * 4);
  for (const { listing, node } of records.values()) {
    words.set(listing, at);
    bytes.set(node, (at += listing.length) * 4);
    at += wordsFor(node.length);
  }
  words[0] = checksum(words);

  // Two scans may write at once. The checksum rejects a mixture, so no temporary file is needed, or left behind.
  ifPossible(() => {
    Deno.mkdirSync(dirname(file), { recursive: true });
    Deno.writeFileSync(file, bytes, { mode: 0o600 });
  });
}

/** Empty if the files are missing or damaged. */
export function loadStatCache(file: string): SavedCache {
  const saved = readCacheFile(file, null);
  const base: StatCache = saved?.records ?? new Map();
  // A record holds only beneath the records that it was made with, so the recent ones name their base.
  const recentFile = `${file}.recent`;
  const recent = saved && readCacheFile(recentFile, saved.checksum);
  const records = new Map(base);
  recent?.records.forEach((record, path) => records.set(path, record));
  recent?.removed.forEach((path) => records.delete(path));

  function update(present: StatCache): void {
    if (present.size === records.size && differing(present, records).size === 0) return;
    const [changed, baseWords] = [differing(present, base), wordsIn(base)];
    if (saved && baseWords >= WORDS_WORTH_KEEPING && wordsIn(changed) < baseWords * MOST_RECENT_SHARE) {
      writeCacheFile(recentFile, saved.checksum, changed, [...base.keys()].filter((path) => !present.has(path)));
    } else {
      ifPossible(() => Deno.removeSync(recentFile));
      writeCacheFile(file, null, present);
    }
  }
  return { records, update };
}

function differing(records: StatCache, others: StatCache): StatCache {
  const found = new Map<string, FolderRecord>();
  records.forEach((record, path) => others.get(path) !== record && found.set(path, record));
  return found;
}
