import { MIB } from "../base/input.ts";
import { type ObjectId, sha256 } from "../store/id.ts";
import { tokensOf } from "./fts-tokens.ts";

export const LARGEST_TEXT = 64 * MIB;
const SECTION_BYTES = 32 << 10;
/** As far as git looks for a NUL. */
const SNIFFED_BYTES = 8000;
const NEWLINE = 0x0a;

/** The unit that is ranked, and then read to find passages, so that a hit in a huge file costs no more than any other. */
export interface Section {
  readonly start: number;
  readonly size: number;
  /** The number of its first line. */
  readonly line: number;
  /** The hash of its bytes, unless it is the whole text. */
  readonly digest: ObjectId | null;
}

export interface IndexedSection extends Section {
  readonly tokens: string;
}

export function isText(bytes: Uint8Array): boolean {
  return !bytes.subarray(0, SNIFFED_BYTES).includes(0);
}

/** At a line's end, or failing that between words, or failing that between characters. */
function firstCut(rest: Uint8Array): number {
  if (rest.length <= SECTION_BYTES) return rest.length;
  const most = rest.subarray(0, SECTION_BYTES);
  const afterGap = (): number => most.findLastIndex((byte) => byte < 0x2d) + 1;
  const atCharacter = (): number => most.findLastIndex((byte) => (byte & 0xc0) !== 0x80);
  return most.lastIndexOf(NEWLINE) + 1 || afterGap() || Math.max(atCharacter(), SECTION_BYTES - 4);
}

function newlinesIn(bytes: Uint8Array): number {
  let count = 0;
  for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) count++;
  return count;
}

/** Takes a text piece by piece, so that a long one is never all in memory. */
export class SectionSplitter {
  readonly #sections: IndexedSection[] = [];
  #start = 0;
  #line = 1;

  /** Cuts sections from the start of the bytes, and returns how many bytes it took. The rest must be given again. */
  take(bytes: Uint8Array, isLast: boolean): number {
    let rest = bytes;
    while (rest.length > (isLast ? 0 : SECTION_BYTES)) {
      const part = rest.subarray(0, firstCut(rest));
      rest = rest.subarray(part.length);
      const digest = this.#start === 0 && rest.length === 0 ? null : sha256(part);
      this.#sections.push({ start: this.#start, size: part.length, line: this.#line, digest, tokens: tokensOf(part) });
      this.#start += part.length;
      if (rest.length > 0) this.#line += newlinesIn(part);
    }
    return bytes.length - rest.length;
  }

  get sections(): readonly IndexedSection[] {
    return this.#sections;
  }
}

export function sectionsOf(bytes: Uint8Array): readonly IndexedSection[] {
  const splitter = new SectionSplitter();
  splitter.take(bytes, true);
  return splitter.sections;
}
