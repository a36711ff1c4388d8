import { encode } from "../cli/text.ts";
import { foldText } from "./fold.ts";
import type { Query } from "./query.ts";
import { eachTerm, spells } from "./terms.ts";

const CONTEXT_LINES = 2;
const NEARBY = 0.6;
const WHOLE_PHRASE = 1.25;
const DEFINITION = 1.15;
const NEWLINE = 0x0a;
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

interface Piece {
  readonly line: number;
  readonly text: string;
  readonly isWholeLine: boolean;
}

/** How well some text matches each of the query's clues. */
type Likenesses = number[];

function piecesOf(text: string, firstLine: number): Piece[] {
  return text.replace(/^\ufeff|\r?\n$/g, "").split(/\r?\n/).flatMap((line, index): Piece | Piece[] => {
    if (line.length <= LONGEST_PIECE) return { line: firstLine + index, text: line, isWholeLine: true };
    return line.match(PIECE)!.map((piece) => ({ line: firstLine + index, text: piece, isWholeLine: false }));
  });
}

/** Finds a query's passages in text. It compares the terms themselves, so a clash of hashes is never a hit. */
export class PassageFinder {
  readonly #wanted: Map<number, { hash: number; bytes: Uint8Array; likeness: number; clue: number }[]>;

  constructor(private readonly query: Query, private readonly worths: readonly number[]) {
    const terms = query.clues.flatMap(({ terms }, clue) =>
      terms.map((term) => ({ ...term, bytes: encode(term.text), clue }))
    );
    this.#wanted = Map.groupBy(terms, ({ hash }) => hash);
  }

  /** What the words of a path are worth. */
  scoreOf(path: string): number {
    const [likenesses = []] = this.#matchLines([path.replaceAll("\n", " ")]).values();
    return this.#isHit(likenesses) ? this.#sum(likenesses) : 0;
  }

  /** The best passages that do not overlap, best first. */
  passagesIn(text: string, firstLine: number, most: number): Passage[] {
    const pieces = piecesOf(text, firstLine);
    const matched = this.#matchLines(pieces.map((piece) => piece.text));
    const scored = [...matched].filter(([, own]) => this.#isHit(own))
      .map(([at]) => ({ at, score: this.#scoreAt(matched, at) * this.#emphasis(pieces[at].text) }));

    const chosen: typeof scored = [];
    for (const next of scored.sort((a, b) => b.score - a.score || a.at - b.at)) {
      if (chosen.length === most) break;
      if (chosen.every(({ at }) => Math.abs(at - next.at) > 2 * CONTEXT_LINES)) chosen.push(next);
    }
    return chosen.map(({ at, score }) => passageAround(pieces, at, score));
  }

  #matchLines(lines: readonly string[]): Map<number, Likenesses> {
    const bytes = encode(foldText(lines.join("\n")));
    const matched = new Map<number, Likenesses>();
    let line = 0;
    let lineEnd = bytes.indexOf(NEWLINE);
    eachTerm(bytes, (hash, start, end) => {
      const terms = this.#wanted.get(hash);
      if (!terms) return;
      for (; lineEnd >= 0 && lineEnd < start; line++) lineEnd = bytes.indexOf(NEWLINE, lineEnd + 1);
      for (const { likeness, clue, bytes: term } of terms) {
        if (!spells(bytes, start, end, term)) continue;
        const likenesses = matched.get(line) ?? this.worths.map(() => 0);
        likenesses[clue] = Math.max(likenesses[clue], likeness);
        matched.set(line, likenesses);
      }
    });
    return matched;
  }

  #isHit(likenesses: Likenesses): boolean {
    return likenesses.some((likeness, clue) => likeness > 0 && this.query.clues[clue].isEnough);
  }

  #sum(likenesses: Likenesses): number {
    return likenesses.reduce((sum, likeness, clue) => sum + likeness * this.worths[clue], 0);
  }

  #scoreAt(matched: ReadonlyMap<number, Likenesses>, at: number): number {
    const best = [...matched.get(at)!];
    for (let near = at - CONTEXT_LINES; near <= at + CONTEXT_LINES; near++) {
      matched.get(near)?.forEach((likeness, clue) => (best[clue] = Math.max(best[clue], NEARBY * likeness)));
    }
    return this.#sum(best);
  }

  #emphasis(line: string): number {
    const hasPhrase = line.normalize().toLowerCase().includes(this.query.phrase);
    return (hasPhrase ? WHOLE_PHRASE : 1) * (DEFINES.test(line) ? DEFINITION : 1);
  }
}

function passageAround(pieces: readonly Piece[], at: number, score: number): Passage {
  const joins = (other: number): boolean =>
    pieces[at].isWholeLine && pieces[other]?.isWholeLine && Math.abs(other - at) <= CONTEXT_LINES;
  let [first, last] = [at, at];
  while (joins(first - 1)) first--;
  while (joins(last + 1)) last++;
  while (first < at && pieces[first].text.trim() === "") first++;
  while (last > at && pieces[last].text.trim() === "") last--;
  const text = pieces.slice(first, last + 1).map((piece) => piece.text).join("\n");
  return { line: pieces[at].line, start: pieces[first].line, end: pieces[last].line, text, score };
}

/** What is shown of a file that matches by its name alone. */
export function openingOf(text: string): Passage {
  return passageAround(piecesOf(text, 1), 0, 0);
}
