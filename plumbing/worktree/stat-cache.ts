import { dirname } from "node:path";
import { decode, encode } from "../cli/text.ts";
import { ifPossible } from "../store/files.ts";
import type { TreeId } from "../store/id.ts";
import type { RuleFiles } from "./ignore-rules.ts";
import type { LeftAlone } from "./left-alone.ts";
import type { Listing } from "./listing.ts";

/** Raised whenever the layout changes, or the same listing could come to give another node. */
const VERSION = 1;
const PREAMBLE_WORDS = 3;

export interface Subfolder {
  readonly name: string;
  readonly mode: number;
  readonly isRequested?: boolean;
}

/** What decides a folder's verdicts, besides the folders above it. */
export interface RuleInputs extends RuleFiles {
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

type Header = [path: string, listingWords: number, nodeBytes: number, rest: Omit<FolderRecord, "listing" | "node">];

function wordsFor(byteCount: number): number {
  return (byteCount + 3) >> 2;
}

/** The file is never synced, so after a power cut it can hold anything. */
function checksum(words: Uint32Array): number {
  let sum = 0x811c9dc5;
  for (let index = 1; index < words.length; index++) {
    sum = Math.imul(((sum << 5) | (sum >>> 27)) ^ words[index], 0x9e3779b1);
  }
  return sum >>> 0;
}

/** Empty if the file is missing, damaged, or was made under another `context`. */
export function loadStatCache(file: string, context: string): StatCache {
  const records = new Map<string, FolderRecord>();
  const bytes = ifPossible(() => Deno.readFileSync(file));
  if (!bytes || bytes.length % 4 !== 0) return records;
  const words = new Uint32Array(bytes.buffer, 0, bytes.length / 4);
  if (words[1] !== VERSION || words[0] !== checksum(words)) return records;

  const text = decode(bytes.subarray(PREAMBLE_WORDS * 4, PREAMBLE_WORDS * 4 + words[2]));
  const [savedContext, headers]: [string, Header[]] = JSON.parse(text);
  if (savedContext !== context) return records;

  let at = PREAMBLE_WORDS + wordsFor(words[2]);
  for (const [path, listingWords, nodeBytes, rest] of headers) {
    const listing = words.subarray(at, at += listingWords);
    records.set(path, Object.assign(rest, { listing, node: bytes.subarray(at * 4, at * 4 + nodeBytes) }));
    at += wordsFor(nodeBytes);
  }
  return records;
}

/** Best effort: without the file, the next scan is only slower. */
export function saveStatCache(file: string, context: string, records: StatCache): void {
  const headers = Array.from(records, ([path, { listing, node, ...rest }]): Header => {
    return [path, listing.length, node.length, rest];
  });
  const header = encode(JSON.stringify([context, headers]));
  let at = PREAMBLE_WORDS + wordsFor(header.length);

  const words = new Uint32Array(headers.reduce((size, [, listing, node]) => size + listing + wordsFor(node), at));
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
