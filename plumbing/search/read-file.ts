import { ifPossible } from "../store/files.ts";
import { type ObjectId, sha256 } from "../store/id.ts";
import { type IndexedSection, isText, LARGEST_TEXT, sectionsOf } from "./sections.ts";

const FIRST_READ = 1 << 20;

function readRange(file: Deno.FsFile, bytes: Uint8Array): Uint8Array {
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
export function readVerified(path: string, start: number, size: number, digest: ObjectId): Uint8Array | undefined {
  const bytes = ifPossible(() => {
    using file = Deno.openSync(path);
    file.seekSync(start, Deno.SeekMode.Start);
    return readRange(file, new Uint8Array(size));
  });
  return bytes && sha256(bytes) === digest ? bytes : undefined;
}

export type Analysis = readonly IndexedSection[] | "too-large" | "changed";

let buffer: Uint8Array | undefined;

/** Valid until the next call. Undefined for a long file that is not text. */
function readText(path: string): Uint8Array | "too-large" | undefined {
  using file = Deno.openSync(path);
  const first = readRange(file, (buffer ??= new Uint8Array(FIRST_READ)).subarray(0, FIRST_READ));
  if (first.length < FIRST_READ) return first;
  if (!isText(first)) return undefined;

  const { size } = file.statSync();
  if (size > LARGEST_TEXT) return "too-large";
  if (size > buffer.length) buffer = new Uint8Array(size);
  file.seekSync(0, Deno.SeekMode.Start);
  return readRange(file, buffer.subarray(0, size));
}

/** The sections of a working file that a scan found to have this id. */
export function analyseFile(path: string, id: ObjectId): Analysis {
  const bytes = ifPossible(() => readText(path) ?? "binary") ?? "changed";
  if (typeof bytes === "string") return bytes === "binary" ? [] : bytes;
  return sha256(bytes) === id ? sectionsOf(bytes) : "changed";
}
