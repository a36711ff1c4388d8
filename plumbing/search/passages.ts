import { decode, encode } from "../base/text.ts";
import { foldBytes } from "./normalise-text.ts";
import type { Query } from "./query.ts";
import { eachTerm, isTermAt } from "./terms.ts";

const CONTEXT_LINES = 2;
const NEARBY = 0.6;
const WHOLE_PHRASE = 1.25;
const DEFINITION = 1.15;
const FILTER_SIZE = 1 << 12;
/** A longer line is taken in pieces, so that minified code does not fill the screen. */
const PIECE = /[^]{1,400}$|[^]{200,400}[^\p{L}\p{N}_]|[^]{1,400}/gu;
const LONGEST_PIECE = 400;
const DEFINES = /^\s*(?:\w+\s+){0,3}(?:function|class|def|fn|func|interface|enum|type)\s|^#+ ?\w|^\w[^=;]*[({][^;]*$/;

export interface Passage {
  /** The line that matches best. */
  readonly line: number;
  readonly start: number;
  readonly end: number;
  /** Lines `start` to `end`, or a piece of a long line. */
  readonly text: string;
  readonly score: number;
}

/** A text's lines, with each long one in several pieces. */
interface Pieces {
  readonly texts: readonly string[];
  /** The same, with a line for each piece. */
  readonly bytes: Uint8Array;
  /** The number of the line that a piece is from. */
  lineOf(at: number): number;
}

/** A term group, as found in a piece. */
interface Match {
  readonly at: number;
  readonly group: number;
  readonly similarity: number;
}

interface Scored {
  readonly at: number;
  readonly score: number;
}

function piecesOf(bytes: Uint8Array, firstLine: number): Pieces {
  const lines = decode(bytes).replace(/^\ufeff/, "").replaceAll("\r\n", "\n").split("\n");
  if (lines.length > 1 && lines.at(-1) === "") lines.pop();
  if (lines.every(({ length }) => length <= LONGEST_PIECE)) {
    return {
      texts: lines,
      bytes,
      lineOf: (at) => firstLine + at,
    };
  }
  const cut = lines.map((line) => (line.length <= LONGEST_PIECE ? [line] : line.match(PIECE)!));
  const numbers = cut.flatMap((pieces, index) => pieces.map(() => firstLine + index));
  const texts = cut.flat();
  return { texts, bytes: encode(texts.join("\n")), lineOf: (at) => numbers[at] };
}

/** Finds a query's passages in text. It compares the terms themselves, so a clash of hashes is never a hit. */
export class PassageFinder {
  readonly #wanted: Map<number, { hash: number; bytes: Uint8Array; similarity: number; group: number }[]>;
  /** Marks the low bits of the wanted hashes, which rules out nearly every term of a text more quickly than the map. */
  readonly #filter = new Uint8Array(FILTER_SIZE);
  /** Each term group's best similarity so far, while a score is added up. */
  readonly #best: Float64Array;

  constructor(private readonly query: Query, private readonly termScores: readonly number[]) {
    const terms = query.groups.flatMap(({ terms }, group) =>
      terms.map((term) => ({ ...term, bytes: encode(term.text), group }))
    );
    this.#wanted = Map.groupBy(terms, ({ hash }) => hash);
    for (const { hash } of terms) this.#filter[hash & (FILTER_SIZE - 1)] = 1;
    this.#best = new Float64Array(termScores.length);
  }

  /** The score of the words in a path. */
  scoreOf(path: string): number {
    return this.#scoreHits(this.#matchesIn(encode(path.replaceAll("\n", " ")))).at(0)?.score ?? 0;
  }

  /** The best passages that do not overlap, best first. */
  passagesIn(bytes: Uint8Array, firstLine: number, most: number): Passage[] {
    const pieces = piecesOf(bytes, firstLine);
    const scored = possibleWinners(this.#scoreHits(this.#matchesIn(pieces.bytes)), most)
      .map(({ at, score }) => ({ at, score: score * this.#boost(pieces.texts[at]) }));

    const chosen: Scored[] = [];
    for (const next of scored.sort((a, b) => b.score - a.score || a.at - b.at)) {
      if (chosen.length === most) break;
      if (chosen.every(({ at }) => Math.abs(at - next.at) > 2 * CONTEXT_LINES)) chosen.push(next);
    }
    return chosen.map((each) => passageAround(pieces, each));
  }

  /** In the order of the pieces. */
  #matchesIn(text: Uint8Array): Match[] {
    const bytes = foldBytes(text);
    const filter = this.#filter;
    const matches: Match[] = [];
    eachTerm(bytes, (hash, start, end, _isCompound, at) => {
      if (filter[hash & (FILTER_SIZE - 1)] === 0) return;
      for (const { similarity, group, bytes: term } of this.#wanted.get(hash) ?? []) {
        if (isTermAt(bytes, start, end, term)) matches.push({ at, group, similarity });
      }
    });
    return matches;
  }

  /** A score for each piece that is a hit. */
  #scoreHits(matches: readonly Match[]): Scored[] {
    const hits: Scored[] = [];
    let [first, end] = [0, 0];
    for (const { at, group } of matches) {
      if (!this.query.groups[group].isSufficient || hits.at(-1)?.at === at) continue;
      while (matches[first].at < at - CONTEXT_LINES) first++;
      while (end < matches.length && matches[end].at <= at + CONTEXT_LINES) end++;
      hits.push({ at, score: this.#scoreAt(at, matches.slice(first, end)) });
    }
    return hits;
  }

  /** Each term group counts once, and for less if it is only in a line nearby. */
  #scoreAt(at: number, near: readonly Match[]): number {
    const best = this.#best.fill(0);
    for (const match of near) {
      best[match.group] = Math.max(best[match.group], match.similarity * (match.at === at ? 1 : NEARBY));
    }
    let score = 0;
    for (let group = 0; group < best.length; group++) score += best[group] * this.termScores[group];
    return score;
  }

  #boost(line: string): number {
    const hasPhrase = line.normalize().toLowerCase().includes(this.query.phrase);
    return (hasPhrase ? WHOLE_PHRASE : 1) * (DEFINES.test(line) ? DEFINITION : 1);
  }
}

/** The hits that could be among `most` passages, however large a boost they get and the better ones do not. */
function possibleWinners(hits: readonly Scored[], most: number): Scored[] {
  const mostOverlapping = 4 * CONTEXT_LINES + 1;
  const scores = Float64Array.from(hits.map(({ score }) => score)).sort();
  const least = scores.at(-1 - (most - 1) * mostOverlapping) ?? 0;
  return hits.filter(({ score }) => score * WHOLE_PHRASE * DEFINITION >= least);
}

function passageAround({ texts, lineOf }: Pieces, { at, score }: Scored): Passage {
  const isWholeLine = (piece: number): boolean =>
    piece in texts && lineOf(piece - 1) !== lineOf(piece) && lineOf(piece + 1) !== lineOf(piece);
  const joins = (other: number): boolean =>
    isWholeLine(at) && isWholeLine(other) && Math.abs(other - at) <= CONTEXT_LINES;
  let [first, last] = [at, at];
  while (joins(first - 1)) first--;
  while (joins(last + 1)) last++;
  while (first < at && texts[first].trim() === "") first++;
  while (last > at && texts[last].trim() === "") last--;
  const text = texts.slice(first, last + 1).join("\n");
  return { line: lineOf(at), start: lineOf(first), end: lineOf(last), text, score };
}

/** What is shown of a file that matches by its name alone. */
export function openingOf(bytes: Uint8Array): Passage {
  return passageAround(piecesOf(bytes, 1), { at: 0, score: 0 });
}
