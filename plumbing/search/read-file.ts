import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { ifPossible } from "../base/files.ts";
import { hasher, type ObjectId, sha256 } from "../store/id.ts";
import { type IndexedSection, isText, LARGEST_TEXT, sectionsOf, SectionSplitter } from "./sections.ts";

const WINDOW_BYTES = 1 << 20;

type Bytes = Uint8Array<ArrayBuffer>;

function readRange(file: Deno.FsFile, bytes: Bytes): Bytes {
  let size = 0;
  while (size < bytes.length) {
    const count = file.readSync(bytes.subarray(size));
    if (!count) break;
    size += count;
  }
  return bytes.subarray(0, size);
}

/**
 * Part of a working file, if it still has this hash. The hash comes from a scan, so whatever has since been put in the
 * file's place, a secret or a link out of the project included, is never taken for it.
 */
export async function readVerified(
  path: string,
  start: number,
  size: number,
  digest: ObjectId,
): Promise<Uint8Array | undefined> {
  const bytes = ifPossible(() => {
    using file = Deno.openSync(path);
    file.seekSync(start, Deno.SeekMode.Start);
    return readRange(file, new Uint8Array(size));
  });
  if (!bytes) return undefined;
  // Not `sha256`, whose module takes longer to load than all the rest of a search.
  const actual = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return actual.toHex() === digest ? bytes : undefined;
}

/** Why a text cannot be indexed, for as long as it has these bytes. */
export type SkipReason = "too-large" | "utf-16";
export type Analysis = readonly IndexedSection[] | SkipReason | "changed";

let buffer: Bytes | undefined;

function analyseLong(file: Deno.FsFile, window: Bytes, id: ObjectId): Analysis {
  if (file.statSync().size > LARGEST_TEXT) return "too-large";
  const [splitter, whole] = [new SectionSplitter(), hasher()];
  whole.update(window);
  for (let filled = window.length, size = filled; size <= LARGEST_TEXT;) {
    const isLast = filled < window.length;
    const taken = splitter.take(window.subarray(0, filled), isLast);
    if (isLast) return whole.digest("hex") === id ? splitter.sections : "changed";
    window.copyWithin(0, taken);
    const more = readRange(file, window.subarray(filled - taken));
    whole.update(more);
    filled += more.length - taken;
    size += more.length;
  }
  return "changed";
}

function analyse(path: string, id: ObjectId): Analysis {
  using file = Deno.openSync(path);
  const first = readRange(file, buffer ??= new Uint8Array(WINDOW_BYTES));
  const isWhole = first.length < WINDOW_BYTES;
  if (isWhole && sha256(first) !== id) return "changed";
  if (getBOMEncoding(first)?.startsWith("utf-16")) return "utf-16";
  if (!isText(first)) return [];
  return isWhole ? sectionsOf(first) : analyseLong(file, first, id);
}

/** The sections of a working file that a scan found to have this id. */
export function analyseFile(path: string, id: ObjectId): Analysis {
  return ifPossible(() => analyse(path, id)) ?? "changed";
}
