import { decode, encode } from "../base/text.ts";

const [OTHER, JOINER, DIGIT, LOWER, UPPER] = [0, 1, 2, 3, 4];
const NEWLINE = 0x0a;
const FNV_START = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;

function classOf(byte: number): number {
  const isIn = (first: string, last: string): boolean => byte >= first.charCodeAt(0) && byte <= last.charCodeAt(0);
  if (byte >= 0x80 || isIn("a", "z")) return LOWER;
  if (isIn("A", "Z")) return UPPER;
  if (isIn("0", "9")) return DIGIT;
  return isIn("_", "_") || isIn("-", "-") ? JOINER : OTHER;
}

const CLASSES = Uint8Array.from({ length: 256 }, (_, byte) => classOf(byte));
const LOWERED = CLASSES.map((kind, byte) => (kind === UPPER ? byte + 0x20 : byte));

/** Is given a term's hash, the span that spells it, and its line from 0. A compound is several parts of one name. */
export type TermVisitor = (hash: number, start: number, end: number, isCompound: boolean, line: number) => void;

/**
 * Visits the terms of folded text. `parseHTTPDate` has the parts `parse`, `http` and `date`, the neighbours `parsehttp`
 * and `httpdate`, and itself. `parse_http_date` has all but the last. No string is made, since this sees every byte of
 * a project.
 */
export function eachTerm(text: Uint8Array, visit: TermVisitor): void {
  const length = text.length;
  let line = 0;
  let previous = 0;
  let previousStart = -1;
  let whole = FNV_START;
  let wholeStart = 0;
  let partsInWhole = 0;

  for (let at = 0; at < length;) {
    let kind = CLASSES[text[at]];
    if (kind < DIGIT) {
      if (kind === OTHER) previousStart = -1;
      if (text[at++] === NEWLINE) line++;
      continue;
    }

    const start = at;
    if (partsInWhole === 0) wholeStart = start;
    let part = FNV_START;
    let pair = previous;
    while (true) {
      const byte = LOWERED[text[at++]];
      part = Math.imul(part ^ byte, FNV_PRIME);
      pair = Math.imul(pair ^ byte, FNV_PRIME);
      whole = Math.imul(whole ^ byte, FNV_PRIME);
      const kindBefore = kind;
      kind = at < length ? CLASSES[text[at]] : OTHER;
      if (kind < DIGIT) break;
      if (kind === UPPER && (kindBefore === LOWER || (at + 1 < length && CLASSES[text[at + 1]] === LOWER))) break;
    }

    visit(part, start, at, false, line);
    if (previousStart >= 0) visit(pair, previousStart, at, true, line);
    previous = part;
    previousStart = start;
    partsInWhole++;
    if (kind >= DIGIT) continue;
    if (partsInWhole > 2) visit(whole, wholeStart, at, true, line);
    whole = FNV_START;
    partsInWhole = 0;
  }
}

/** The term in a span that `eachTerm` gave. */
export function termAt(text: Uint8Array, start: number, end: number): string {
  return decode(text.subarray(start, end)).toLowerCase().replace(/[_-]/g, "");
}

/** Whether `spelling` would give this term, as bytes. It makes no string. */
export function isTermAt(text: Uint8Array, start: number, end: number, term: Uint8Array): boolean {
  let matched = 0;
  for (let at = start; at < end; at++) {
    if (CLASSES[text[at]] !== JOINER && LOWERED[text[at]] !== term[matched++]) return false;
  }
  return matched === term.length;
}

export function hashOfTerm(term: string): number {
  return encode(term).reduce((hash, byte) => Math.imul(hash ^ byte, FNV_PRIME), FNV_START);
}
