import type { IndexFile } from "./index-file.ts";
import type { Clue, Query } from "./query.ts";
import type { Section } from "./sections.ts";
import { type Source, SOURCE_COLUMNS } from "./sources.ts";
import { tokenFor, WEIGHTS } from "./tokens.ts";

export interface Candidate extends Source, Section {
  /** The section's BM25 score. */
  readonly score: number;
}

export interface Shortlist {
  readonly candidates: readonly Candidate[];
  /** What each of the query's clues is worth. The rarer, the more. */
  readonly worths: readonly number[];
}

/** A row's strongest match with the clue. */
function matches(index: IndexFile, table: "words" | "names", { terms }: Clue): Map<number, number> {
  const strengths = new Map<number, number>();
  for (const { hash, likeness } of terms) {
    WEIGHTS.forEach((weight, step) => {
      const sql = `SELECT json_group_array(rowid) FROM ${table} WHERE ${table} MATCH ?`;
      for (const row of JSON.parse(index.value<string>(sql, `"${tokenFor(hash, step)}"`)!)) {
        strengths.set(row, Math.max(strengths.get(row) ?? 0, likeness * (1 + weight) / 2));
      }
    });
  }
  return strengths;
}

function scoresOf(
  { clues }: Query,
  found: readonly Map<number, number>[],
  worths: readonly number[],
): Map<number, number> {
  const scores = new Map<number, number>();
  for (const isEnough of [true, false]) {
    clues.forEach((clue, number) => {
      if (clue.isEnough !== isEnough) return;
      found[number].forEach((strength, row) => {
        if (isEnough || scores.has(row)) scores.set(row, (scores.get(row) ?? 0) + strength * worths[number]);
      });
    });
  }
  return scores;
}

/** The best `count` rows and all that tie with the last. Row numbers depend on history, so they must not break ties. */
function leaders(scores: ReadonlyMap<number, number>, count: number): string {
  const least = Float64Array.from(scores.values()).sort().at(-count) ?? 0;
  return JSON.stringify([...scores].filter(([, score]) => score >= least));
}

const CANDIDATE = `${SOURCE_COLUMNS}, start, size, line, nullif(lower(hex(digest)), '') AS digest`;
const BEST_FIRST = "ORDER BY value ->> 1 DESC, kind, folder, name, start LIMIT ?";

const BY_WORDS = `
  SELECT ${CANDIDATE}, value ->> 1 AS score FROM json_each(?) CROSS JOIN sections ON sections.id = value ->> 0
  JOIN sources USING (content) JOIN contents ON contents.id = content ${BEST_FIRST}`;

const BY_NAME = `
  SELECT ${CANDIDATE}, sections.id AS section FROM json_each(?) CROSS JOIN sources ON sources.id = value ->> 0
  JOIN sections USING (content) JOIN contents ON contents.id = content WHERE start = 0 ${BEST_FIRST}`;

/** The sections worth reading: the `count` that match best, and the starts of the files whose names do. */
export function shortlist(index: IndexFile, query: Query, count: number): Shortlist {
  const total = index.value<number>("SELECT count(*) FROM sections")!;
  const inWords = query.clues.map((clue) => matches(index, "words", clue));
  const worths = inWords.map(({ size }, number) => query.clues[number].weight * Math.log(1 + (total + 1) / (size + 1)));
  const scores = scoresOf(query, inWords, worths);
  const nameScores = scoresOf(query, query.clues.map((clue) => matches(index, "names", clue)), worths);

  const namedCount = Math.ceil(count / 4);
  const named = index.all<Candidate & { section: number }>(BY_NAME, leaders(nameScores, namedCount), namedCount)
    .map((candidate) => ({ ...candidate, score: scores.get(candidate.section) ?? 0 }));
  const all = [...named, ...index.all<Candidate>(BY_WORDS, leaders(scores, count), count)];
  const distinct = new Map(all.map((each) => [[each.kind, each.folder, each.name, each.start].join("\0"), each]));
  return { candidates: [...distinct.values()], worths };
}
