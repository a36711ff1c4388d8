/** Finds the failed hypotheses that resemble a new one, at a cost that does not grow with their number. */
import { encode } from "../../../../plumbing/base/text.ts";
import type { State } from "../../../../plumbing/journal/state.ts";
import { isStopWord, withoutEnding } from "../../../../plumbing/search/english-stemmer.ts";
import { isSuffix, stemOf } from "../../../../plumbing/search/korean-stemmer.ts";
import { bigramsOf, plainText, UNSPACED } from "../../../../plumbing/search/normalise-text.ts";
import { eachTerm, termAt } from "../../../../plumbing/search/terms.ts";

const ALIKE_FROM = 0.5;
const MOST_STEMS = 40;
/** A stem that more failures than this share says little, so only the newest are listed under it. */
const MOST_PER_STEM = 16;
const MOST_COMPARED = 8;
const MOST_TOLD = 3;
/** So that "expire" meets "expiration", which no list of endings brings about. */
const LETTERS_KEPT = 5;
const SYLLABLES_KEPT = 2;

/** Korean goes by the start of each word, and scripts without spaces by pairs of characters. */
function stemsOfRun(run: string): string[] {
  if (!/^\p{sc=Hangul}/u.test(run)) return bigramsOf(run);
  // A noun may end as a particle does, and has to lose that syllable whether or not a real particle follows.
  return isSuffix(run) ? [] : [stemOf(stemOf(run)).slice(0, SYLLABLES_KEPT)];
}

function spacedStems(text: string): string[] {
  const bytes = encode(text);
  const words: string[] = [];
  eachTerm(bytes, (_hash, start, end, isCompound) => void (isCompound || words.push(termAt(bytes, start, end))));
  return words.filter((word) => !isStopWord(word)).map((word) =>
    [...withoutEnding(word)].slice(0, LETTERS_KEPT).join("")
  );
}

function stemsOf(typed: string): Set<string> {
  const text = plainText(typed);
  const stems = new Set([
    ...spacedStems(text.replace(UNSPACED, " ")),
    ...(text.match(UNSPACED) ?? []).flatMap(stemsOfRun),
  ]);
  return new Set(stems.values().take(MOST_STEMS));
}

/** Dice's coefficient: 1 for the same stems, 0 for none in common. */
function likeness(first: Set<string>, second: Set<string>): number {
  return 2 * first.intersection(second).size / (first.size + second.size);
}

function listedUnder(state: State, stem: string): number[] {
  return state.get<number[]>(`stem/${stem}`) ?? [];
}

export function indexFailure(state: State, number: number, hypothesis: string): void {
  for (const stem of stemsOf(hypothesis)) {
    state.set(`stem/${stem}`, [...listedUnder(state, stem), number].slice(-MOST_PER_STEM));
  }
}

/** The numbers of the failures that are most like this hypothesis, the closest first. */
export function failuresLike(state: State, hypothesis: string, hypothesisOf: (number: number) => string): number[] {
  const stems = stemsOf(hypothesis);
  const listings = Map.groupBy([...stems].flatMap((stem) => listedUnder(state, stem)), (number) => number);
  const candidates = [...listings].sort(([a, aHits], [b, bHits]) => bHits.length - aHits.length || b - a);
  return candidates
    .slice(0, MOST_COMPARED)
    .map(([number]) => ({ number, score: likeness(stems, stemsOf(hypothesisOf(number))) }))
    .filter(({ score }) => score >= ALIKE_FROM)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_TOLD)
    .map(({ number }) => number);
}
