import { keepsFolderTimes } from "./file-systems.ts";
import { AT_FDCWD, libc, O_CLOEXEC, O_DIRECTORY, O_NONBLOCK } from "./libc.ts";
import {
  addEntry,
  beginListing,
  endListing,
  entryWords,
  hasStatAt,
  isSameListing,
  isSettled,
  type Listing,
  STAT,
  STAT_WORDS,
  type Status,
  statusAt,
} from "./listing.ts";

const WITHOUT_FOLLOWING = 0x100 | 0x800; // AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT
const AT_EMPTY_PATH = 0x1000;
const BASIC_STATS = 0x7ff;
const DIRENT = { length: 16, name: 19 };
const DOT = 0x2e;
const PATH_MAX = 4096;

const dirents = new Uint8Array(1 << 16);
/** The name or path that the next call is about. One that fills it is too long, and the call fails. */
const name = new Uint8Array(PATH_MAX + 8);
const nameWords = new Uint32Array(name.buffer);
const statx = new Uint32Array(64);
const stat = new Uint32Array(STAT_WORDS);
const encoder = new TextEncoder();

function putPath(path: string): void {
  name[Math.min(encoder.encodeInto(path, name).written, PATH_MAX)] = 0;
}

/** Fills `stat` for `name` in a folder. */
function statIn(folder: number, flags: number = WITHOUT_FOLLOWING): boolean {
  if (libc()!.statx(folder, name, flags, BASIC_STATS, statx) !== 0) return false;
  stat[STAT.mode] = statx[7] & 0xffff;
  stat[STAT.inode] = statx[8];
  stat[STAT.size] = statx[10];
  stat[STAT.sizeHigh] = statx[11];
  stat[STAT.ctime] = statx[24];
  stat[STAT.ctimeNs] = statx[26];
  stat[STAT.mtime] = statx[28];
  stat[STAT.mtimeNs] = statx[30];
  return true;
}

function statItself(folder: number): boolean {
  name[0] = 0;
  return statIn(folder, AT_EMPTY_PATH);
}

function addEntries(folder: number, size: number): boolean {
  for (let at = 0; at < size; at += dirents[at + DIRENT.length] | (dirents[at + DIRENT.length + 1] << 8)) {
    let length = 0;
    while ((name[length] = dirents[at + DIRENT.name + length]) !== 0) length++;
    if (length <= 2 && name[0] === DOT && name[length - 1] === DOT) continue;
    if (!statIn(folder)) return false;
    addEntry(stat, name, 0, length);
  }
  return true;
}

function listOpen(folder: number): Listing | undefined {
  const now = Date.now();
  const isVouching = statItself(folder) && isSettled(stat, { offset: 0 }, now) && keepsFolderTimes(folder);
  beginListing(isVouching ? stat : undefined);
  while (true) {
    const size = libc()!.getdents64(folder, dirents, dirents.length);
    if (size === 0) return endListing();
    if (size < 0 || !addEntries(folder, size)) return undefined;
  }
}

/** Where the folder's own stamp vouches for its names, they need not be read again. */
function holdsOpen(folder: number, known: Listing): boolean {
  if (known[STAT.mode] === 0) {
    const listing = listOpen(folder);
    return listing !== undefined && isSameListing(listing, known);
  }
  if (!statItself(folder) || !hasStatAt(known, 0, stat)) return false;
  for (let at = STAT_WORDS; at < known.length;) {
    const end = at + entryWords(known[at + STAT_WORDS]);
    let length = 0;
    for (let word = at + STAT_WORDS + 1; word < end; word++) nameWords[length++] = known[word];
    nameWords[length] = 0;
    if (!statIn(folder) || !hasStatAt(known, at, stat)) return false;
    at = end;
  }
  return true;
}

function inFolder<Result>(path: string, use: (folder: number) => Result): Result | undefined {
  putPath(path);
  const folder = libc()!.open(name, O_CLOEXEC | O_NONBLOCK | O_DIRECTORY);
  if (folder < 0) return undefined;
  const result = use(folder);
  libc()!.close(folder);
  return result;
}

/** Undefined on any failure. */
export function list(path: string): Listing | undefined {
  return inFolder(path, listOpen);
}

export function holds(path: string, known: Listing): boolean {
  return inFolder(path, (folder) => holdsOpen(folder, known)) ?? false;
}

/** Undefined on any failure. */
export function status(path: string): Status | undefined {
  putPath(path);
  return statIn(AT_FDCWD) ? statusAt(stat, 0) : undefined;
}
