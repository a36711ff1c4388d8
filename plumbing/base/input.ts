import { resolve } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { causeOf } from "./failure.ts";
import { writeAll } from "./files.ts";
import { refusal } from "./refusal.ts";
import { concat, counted, encode, quotePath } from "./text.ts";

const READ_SIZE = 1 << 16;
export const MIB = 1 << 20;
export const LONGEST_PATH = 4096;
const LONGEST_RECORD = MIB;
/** Without its byte-order mark, Latin text in UTF-16 is valid UTF-8, with a NUL beside each letter. */
const UNMARKED_UTF_16 = /^\0?([^\0]\0){3}/;

export interface Source {
  readonly name: string;
  readSync(buffer: Uint8Array): number | null;
}

/** Standard input. On a terminal it says what it is waiting for. */
export function standardInput(expected: string): Source {
  if (Deno.stdin.isTerminal()) writeAll(Deno.stderr, encode(`Type ${expected}, then press Ctrl-D.\n`));
  return { name: "Standard input", readSync: (buffer) => Deno.stdin.readSync(buffer) };
}

export function openInput(path: string): Source & Disposable {
  try {
    const file = Deno.openSync(path);
    if (file.statSync().isDirectory) {
      file.close();
      throw new Error("It is a folder");
    }
    return { name: quotePath(path), readSync: (buffer) => file.readSync(buffer), [Symbol.dispose]: () => file.close() };
  } catch (error) {
    throw refusal("bad-input", `Cannot read ${quotePath(path)}: ${causeOf(error)}.`, "Name a readable file.");
  }
}

function* pieces(source: Source): Generator<Uint8Array> {
  const buffer = new Uint8Array(READ_SIZE);
  for (let count = source.readSync(buffer); count; count = source.readSync(buffer)) yield buffer.slice(0, count);
}

export function requireAtMost(limit: number, size: number, what: string): void {
  if (size > limit) throw refusal("too-large", `${what} is larger than ${limit / MIB} MiB.`, "Send less at a time.");
}

/** A byte-order mark names the encoding, as in what Windows PowerShell writes. */
function toText(bytes: Uint8Array, what: string): string {
  try {
    const text = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
    if (!UNMARKED_UTF_16.test(text)) return text;
  } catch {
    // The refusal below fits both.
  }
  throw refusal("bad-input", `${what} is not UTF-8 text.`, "Save it as UTF-8, then run the command again.");
}

export function readText(source: Source, limit: number): string {
  const parts: Uint8Array[] = [];
  let size = 0;
  for (const piece of pieces(source)) {
    requireAtMost(limit, size += piece.length, source.name);
    parts.push(piece);
  }
  return toText(concat(parts), source.name);
}

export function readTextFile(path: string, limit: number): string {
  using file = openInput(path);
  return readText(file, limit);
}

/** For a file that gil looks into unasked, where a pipe, a device or a huge file is as good as none. */
export function peekAtFile(path: string, limit: number = 4 * MIB): string | undefined {
  try {
    const { isFile, size } = Deno.statSync(path);
    return isFile && size <= limit ? Deno.readTextFileSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/** The text of a file that was named from `folder`, or of standard input for `-`. */
export function readNamedInput(folder: string, file: string, expected: string, limit: number): string {
  return file === "-" ? readText(standardInput(expected), limit) : readTextFile(resolve(folder, file), limit);
}

/** Non-empty lines, or NUL-ended records, each yielded as soon as it has arrived. `onIdle` is called before waiting for more. */
export function* readRecords(source: Source, nul: boolean, onIdle: () => void): Generator<string> {
  const terminator = nul ? 0 : 10;
  let rest: Uint8Array = new Uint8Array();
  let number = 0;

  function* record(bytes: Uint8Array): Generator<string> {
    const text = toText(bytes, `${source.name}, after ${counted(number++, "record")},`);
    const trimmed = nul ? text : text.replace(/\r$/, "");
    if (trimmed !== "") yield trimmed;
  }

  for (const piece of pieces(source)) {
    rest = concat([rest, piece]);
    for (let end = rest.indexOf(terminator); end >= 0; end = rest.indexOf(terminator)) {
      yield* record(rest.subarray(0, end));
      rest = rest.subarray(end + 1);
    }
    requireAtMost(LONGEST_RECORD, rest.length, "A record");
    onIdle();
  }
  yield* record(rest);
}
