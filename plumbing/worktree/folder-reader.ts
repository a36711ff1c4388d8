import { join } from "node:path";
import { encode } from "../cli/text.ts";
import { lstat } from "../store/files.ts";
import { keepsFolderTimes } from "./file-systems.ts";
import { addressOf, AT_FDCWD, type Libc, libc, O_CLOEXEC, O_NONBLOCK } from "./libc.ts";
import {
  addEntry,
  beginListing,
  endListing,
  entryWords,
  FILE_TYPES,
  hasStatAt,
  isSettled,
  type Listing,
  STAT,
  STAT_WORDS,
  type Status,
  statusAt,
} from "./listing.ts";

export interface FolderReader {
  /** May return `known`, an earlier listing of the folder, if that still holds. */
  list(folder: string, known?: Listing): Listing;
  /** Of the path itself, never of what a link points to. Undefined if it does not exist. */
  status(path: string): Status | undefined;
}

const stat = new Uint32Array(STAT_WORDS);

function portableStat(path: string): boolean {
  const info = lstat(path);
  if (!info) return false;
  const type = info.isFile
    ? FILE_TYPES.file
    : info.isDirectory
    ? FILE_TYPES.folder
    : info.isSymlink
    ? FILE_TYPES.link
    : 0;
  const mtime = info.mtime?.getTime() ?? 0;
  const usualMode = info.isDirectory ? 0o755 : 0o644;
  stat[STAT.mode] = type | (Deno.build.os === "windows" ? usualMode : (info.mode ?? usualMode) & 0o7777);
  stat[STAT.size] = info.size % 2 ** 32;
  stat[STAT.sizeHigh] = info.size / 2 ** 32;
  stat[STAT.inode] = info.ino ?? 0;
  stat[STAT.mtime] = mtime / 1000;
  stat[STAT.mtimeNs] = (mtime % 1000) * 1e6;
  stat[STAT.ctime] = (info.ctime?.getTime() ?? mtime) / 1000;
  stat[STAT.ctimeNs] = 0;
  return true;
}

/** Works everywhere. Its timestamps are coarse, so files take two seconds to settle. */
export const PORTABLE_READER: FolderReader = {
  list(folder: string): Listing {
    beginListing();
    for (const { name } of Deno.readDirSync(folder)) {
      const bytes = encode(name);
      if (portableStat(join(folder, name))) addEntry(stat, bytes, 0, bytes.length);
      else if (name.includes("\ufffd")) {
        // Deno replaced bytes that were not UTF-8. Cutting the replacement short makes the name invalid again.
        addEntry(stat.fill(0), bytes, 0, bytes.indexOf(0xef) + 1);
      }
    }
    return endListing();
  },
  status: (path) => (portableStat(path) ? statusAt(stat, 0) : undefined),
};

const WITHOUT_FOLLOWING = 0x100 | 0x800; // AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT
const AT_EMPTY_PATH = 0x1000;
const BASIC_STATS = 0x7ff;
const DIRENT = { length: 16, name: 19 };
const DOT = 0x2e;
const PATH_MAX = 4096;

/** Twice as fast, with exact names and nanosecond times. On any failure the portable reader finds the error to throw. */
function linuxReader(system: Libc): FolderReader {
  const dirents = new Uint8Array(1 << 16);
  const direntWords = new Uint32Array(dirents.buffer);
  const statx = new Uint32Array(64);
  const [direntsAddress, statxAddress] = [addressOf(dirents.buffer), addressOf(statx.buffer)];
  const encoder = new TextEncoder();

  function putPath(path: string): Uint8Array<ArrayBuffer> {
    const { written } = encoder.encodeInto(path, dirents);
    dirents[Math.min(written, PATH_MAX)] = 0;
    return dirents;
  }

  /** The name is at `offset` in `dirents`. */
  function statAt(folder: number, offset: number, flags: number = WITHOUT_FOLLOWING): boolean {
    const name = (direntsAddress + offset) as unknown as bigint;
    if (system.statx(folder, name, flags, BASIC_STATS, statxAddress as unknown as bigint) !== 0) return false;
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

  function addEntries(folder: number, size: number): boolean {
    for (let at = 0; at < size; at += dirents[at + DIRENT.length] | (dirents[at + DIRENT.length + 1] << 8)) {
      const name = at + DIRENT.name;
      let length = 1;
      while (dirents[name + length] !== 0) length++;
      if (length <= 2 && dirents[name] === DOT && dirents[name + length - 1] === DOT) continue;
      if (!statAt(folder, name)) return false;
      addEntry(stat, dirents, name, length);
    }
    return true;
  }

  /** The folder's own stamp vouches for its names, so they need not be read again. */
  function holds(folder: number, known: Listing): boolean {
    for (let at = STAT_WORDS; at < known.length;) {
      const end = at + entryWords(known[at + STAT_WORDS]);
      let length = 0;
      for (let word = at + STAT_WORDS + 1; word < end; word++) direntWords[length++] = known[word];
      direntWords[length] = 0;
      if (!statAt(folder, 0) || !hasStatAt(known, at, stat)) return false;
      at = end;
    }
    return true;
  }

  function statFolder(folder: number): boolean {
    dirents[0] = 0;
    return statAt(folder, 0, AT_EMPTY_PATH);
  }

  function listOpen(folder: number, known: Listing | undefined): Listing | undefined {
    if (known && statFolder(folder) && hasStatAt(known, 0, stat) && holds(folder, known)) return known;

    const now = Date.now();
    const isVouching = statFolder(folder) && isSettled(stat, { offset: 0 }, now) && keepsFolderTimes(folder);
    beginListing(isVouching ? stat : undefined);
    while (true) {
      const size = system.getdents64(folder, dirents, dirents.length);
      if (size === 0) return endListing();
      if (size < 0 || !addEntries(folder, size)) return undefined;
    }
  }

  return {
    list(path: string, known?: Listing): Listing {
      const folder = system.open(putPath(path), O_CLOEXEC | O_NONBLOCK);
      const listing = folder < 0 ? undefined : listOpen(folder, known);
      if (folder >= 0) system.close(folder);
      return listing ?? PORTABLE_READER.list(path);
    },
    status(path: string): Status | undefined {
      putPath(path);
      return statAt(AT_FDCWD, 0) ? statusAt(stat, 0) : PORTABLE_READER.status(path);
    },
  };
}

let best: FolderReader | undefined;

export function folderReader(): FolderReader {
  const system = libc();
  return best ??= system ? linuxReader(system) : PORTABLE_READER;
}
