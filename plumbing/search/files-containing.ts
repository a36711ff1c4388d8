import { encode } from "../base/text.ts";
import { tokenFor, WEIGHTS } from "./fts-tokens.ts";
import type { IndexFile } from "./index-file.ts";
import { foldText } from "./normalise-text.ts";
import { pathOf, type SourceKey } from "./sources.ts";
import { eachTerm, hashOfTerm } from "./terms.ts";

/** A single letter rules out little, and the index has a Korean one only where it starts a word. */
const WORD = /[\p{L}\p{N}\p{M}]{2,}/gu;

const CONTENTS_WITH = "SELECT content FROM words JOIN sections ON sections.id = words.rowid WHERE words MATCH ?";

function inAnyWeight(hash: number): string {
  return `(${WEIGHTS.map((_, step) => `"${tokenFor(hash, step)}"`).join(" OR ")})`;
}

/** `parseDate` may be written `PARSEDATE`, which has no parts, or stand inside a longer name, which has only those. */
function expressionFor(word: string): string {
  const parts: number[] = [];
  eachTerm(encode(word), (hash, _start, _end, isCompound) => void (isCompound || parts.push(hash)));
  return `${inAnyWeight(hashOfTerm(word.toLowerCase()))} OR (${parts.map(inAnyWeight).join(" AND ")})`;
}

/** Every file that has all the words of this text, among a few that do not, and those that could not be indexed. */
export function filesContaining(index: IndexFile, text: string): string[] {
  const expressions = (foldText(text).match(WORD) ?? []).map(expressionFor);
  const containing = expressions.map(() => CONTENTS_WITH).join(" INTERSECT ") || "SELECT content FROM sections";
  const sql = `SELECT kind, folder, name FROM sources
    WHERE +kind = 'file' AND content IN (${containing} UNION SELECT id FROM contents WHERE skipped IS NOT NULL)`;
  return index.all<SourceKey>(sql, ...expressions).map(pathOf).sort();
}
