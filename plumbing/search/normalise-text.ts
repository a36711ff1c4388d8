/** Normalises letter case, accents and unspaced scripts before text is split into terms. */
import { decode, decodeExactly, encode } from "../base/text.ts";

/** Scripts in which a word's end is not marked by a space, or in which particles are joined to it. */
export const UNSPACED = /[\p{sc=Hangul}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]+/gu;

const NON_ASCII_RUN = /[^\0-\x7f]+/g;
const ACCENTS = /[\u0300-\u036f]/g;
const NOT_WORD = /[^\p{L}\p{N}\p{M}]+/gu;
const HANGUL = /^\p{sc=Hangul}/u;

/** The stretch without accents, letter case or compatibility forms, and with a space for all that is not a word. */
function plain(run: string): string {
  const bare = run.normalize("NFKD").replace(ACCENTS, "").normalize("NFC").replace(NOT_WORD, " ");
  // Letters that have become ASCII keep their case, which marks the parts of a name.
  return bare.replace(NON_ASCII_RUN, lower);
}

function lower(text: string): string {
  return text.toUpperCase().toLowerCase().replaceAll("ς", "σ");
}

/** Text in which every character beyond ASCII belongs to a word. Line ends stay where they were. */
export function plainText(text: string): string {
  return text.replace(NON_ASCII_RUN, plain);
}

/** Each two neighbouring characters. A word is found inside a longer run by finding all of its own. */
export function bigramsOf(run: string): string[] {
  const characters = [...run];
  return characters.slice(1).map((character, index) => characters[index] + character);
}

/** A Korean word of one syllable starts its run. In Chinese and Japanese, a word of one character may be anywhere. */
function asBigrams(run: string): string {
  const singles = HANGUL.test(run) ? [run[0]] : [...run];
  return ` ${[...singles, ...bigramsOf(run)].join(" ")} `;
}

/** Text whose words, in any script, are the runs between ASCII spaces and punctuation. */
export function foldText(text: string): string {
  return text.replace(NON_ASCII_RUN, (run) => plain(run).replace(UNSPACED, asBigrams));
}

/** The bytes that `eachTerm` takes. */
export function foldBytes(bytes: Uint8Array): Uint8Array {
  const isAscii = decodeExactly(bytes)?.length === bytes.length;
  return isAscii ? bytes : encode(foldText(decode(bytes)));
}
