/** Finds the failed hypotheses that resemble a new one, at a cost that does not grow with their number. */
import type { State } from "../../../plumbing/journal/state.ts";

const ALIKE_FROM = 0.5;
const MOST_STEMS = 40;
/** A stem that more failures than this share says little, so only the newest are listed under it. */
const MOST_PER_STEM = 16;
const MOST_COMPARED = 8;
const MOST_TOLD = 3;

const FILLER = new Set(
  ("a an and are as at be because but by can do does for from has have if in into is it its of on or should so " +
    "than that the their them then there they this to was we when which will with would").split(" "),
);

/** The start of a word, which its endings and Korean's particles leave alone. Chinese and Japanese go by pairs. */
function stemsOfWord(word: string): string[] {
  if (/^\p{sc=Hangul}/u.test(word)) return [word.slice(0, 2)];
  if (/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u.test(word)) {
    return Array.from(word.matchAll(/(?=(..))/gu), ([, pair]) => pair);
  }
  return [[...word.replace(/(?<=\p{L}{3})(e?s|e|ed|ing)$/u, "")].slice(0, 5).join("")];
}

function stemsOf(text: string): Set<string> {
  const spaced = text.normalize("NFKC").replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=[a-z\d])(?=\p{sc=Hangul})/gu, " ");
  const words = spaced.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const stems = new Set(words.filter((word) => !FILLER.has(word)).flatMap(stemsOfWord));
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
