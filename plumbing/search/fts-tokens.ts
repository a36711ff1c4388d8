/**
 * What FTS5 is given: for each distinct term of a text, one token made of the term's hash and its weight there. So the
 * index needs no positions and no counts, holds none of a file's words, and ranks alike whatever was in it before.
 */
import { decode, encode } from "../base/text.ts";
import { foldBytes } from "./normalise-text.ts";
import { eachTerm } from "./terms.ts";

const DIGITS = encode("0123456789abcdefghijklmnopqrstuv");
const HASH_DIGITS = 6;
const TOKEN_BYTES = HASH_DIGITS + 2;
const SPACE = 0x20;

/** The steps to which BM25's term-frequency factor, which lies between 0 and 1, is rounded. */
export const WEIGHTS: readonly number[] = [0.1, 0.3, 0.5, 0.7, 0.9];
const SATURATION = 1.2;
const LENGTH_EFFECT = 0.6;
/** Fixed, where BM25 has the average, so that a text's tokens depend on that text alone. */
const TYPICAL_TERMS = 1500;

/** Several times as many as a section can have terms. */
const SLOTS = 1 << 17;
let table: { hashes: Int32Array; counts: Int32Array; used: Int32Array; output: Uint8Array } | undefined;

function writeToken(output: Uint8Array, at: number, hash: number, step: number): void {
  for (let digit = 0; digit < HASH_DIGITS; digit++) output[at + digit] = DIGITS[(hash >>> (27 - 5 * digit)) & 31];
  output[at + HASH_DIGITS] = DIGITS[step];
  output[at + HASH_DIGITS + 1] = SPACE;
}

export function tokenFor(hash: number, step: number): string {
  const output = new Uint8Array(TOKEN_BYTES);
  writeToken(output, 0, hash, step);
  return decode(output).trimEnd();
}

/** The tokens of at most one section, with spaces between them. */
export function tokensOf(bytes: Uint8Array): string {
  const { hashes, counts, used, output } = table ??= {
    hashes: new Int32Array(SLOTS),
    counts: new Int32Array(SLOTS),
    used: new Int32Array(SLOTS),
    output: new Uint8Array(SLOTS * TOKEN_BYTES),
  };
  let distinct = 0;
  let total = 0;
  eachTerm(foldBytes(bytes), (hash) => {
    let slot = (hash ^ (hash >>> 15)) & (SLOTS - 1);
    while (counts[slot] !== 0 && hashes[slot] !== hash) slot = (slot + 1) & (SLOTS - 1);
    total++;
    if (counts[slot] === 0) {
      if (distinct === SLOTS - 1) return;
      hashes[slot] = hash;
      used[distinct++] = slot;
    }
    counts[slot]++;
  });

  const damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * total / TYPICAL_TERMS);
  for (let index = 0; index < distinct; index++) {
    const slot = used[index];
    const step = Math.floor(WEIGHTS.length * counts[slot] / (counts[slot] + damping));
    writeToken(output, index * TOKEN_BYTES, hashes[slot], step);
    counts[slot] = 0;
  }
  return decode(output.subarray(0, distinct * TOKEN_BYTES));
}
