import { encode } from "../base/text.ts";
import { inflectionsOf, isFiller } from "./english.ts";
import { couplesOf, plainText, UNSPACED } from "./fold.ts";
import { isSuffix, stemOf } from "./korean.ts";
import { refuse } from "./refusals.ts";
import { eachTerm, hashOfTerm, spelling } from "./terms.ts";

const LONGEST_QUERY = 2000;
const INFLECTED = 0.7;
const COMPOUND = 0.8;
const INCIDENTAL = 0.2;

export interface Term {
  readonly text: string;
  readonly hash: number;
  /** How much it counts, beside the word as it was typed. */
  readonly likeness: number;
}

/** One thing to look for, in any of several forms. */
export interface Clue {
  readonly terms: readonly Term[];
  readonly weight: number;
  /** Whether it makes a passage a hit. Otherwise it only ranks those that are hits anyway. */
  readonly isEnough: boolean;
}

export interface Query {
  /** As typed, in lower case. */
  readonly phrase: string;
  readonly clues: readonly Clue[];
}

function clue(text: string, weight: number, isEnough: boolean, otherForms: readonly string[] = []): Clue {
  const term = (form: string): Term => ({
    text: form,
    hash: hashOfTerm(form),
    likeness: form === text ? 1 : INFLECTED,
  });
  return { terms: [text, ...otherForms].map(term), weight, isEnough };
}

/** Words that follow each other may be one name in the text: "parse date" is `parseDate`. */
function spacedClues(text: string): Clue[] {
  const bytes = encode(text);
  const words: string[] = [];
  const compounds: string[] = [];
  eachTerm(
    bytes,
    (_hash, start, end, isCompound) => (isCompound ? compounds : words).push(spelling(bytes, start, end)),
  );

  const meant = words.filter((word) => !isFiller(word));
  for (const list of [words, meant]) compounds.push(...list.slice(1).map((word, index) => list[index] + word));
  if (words.length > 2) compounds.push(words.join(""));
  const isMeant = (word: string): boolean => meant.length === 0 || !isFiller(word);
  return [
    ...words.map((word) => (isMeant(word) ? clue(word, 1, true, inflectionsOf(word)) : clue(word, INCIDENTAL, false))),
    ...compounds.map((compound) => clue(compound, COMPOUND, true)),
  ];
}

function unspacedClues(word: string): Clue[] {
  const stem = stemOf(word);
  const couples = couplesOf(word);
  if (couples.length === 0) return [clue(word, 1, true)];
  const meant = couplesOf(stem).length;
  if (meant === 0) return [clue(stem, INFLECTED, true), clue(couples[0], 1, true)];
  const weight = meant ** -0.5;
  return couples.map((couple, at) => (at < meant ? clue(couple, weight, true) : clue(couple, INCIDENTAL, false)));
}

/** Any text is a query. Nothing in it is an operator. */
export function parseQuery(typed: string): Query {
  if (typed.length > LONGEST_QUERY) {
    throw refuse("bad-query", `The query is longer than ${LONGEST_QUERY} characters.`, "Search for fewer words.");
  }
  const text = plainText(typed);
  const isParticle = ({ 0: run, index }: RegExpExecArray): boolean => /\S/.test(text[index - 1] ?? "") && isSuffix(run);
  const unspaced = [...text.matchAll(UNSPACED)].filter((match) => !isParticle(match));
  const clues = [...spacedClues(text.replace(UNSPACED, " ")), ...unspaced.flatMap(([run]) => unspacedClues(run))];
  if (clues.length === 0) {
    throw refuse("bad-query", "The query has no letter or digit.", "Search for words, such as: gil search parse date");
  }

  const strongestLast = clues.toSorted((a, b) => a.weight - b.weight);
  const distinct = new Map(strongestLast.map((each) => [each.terms[0].text, each]));
  return { phrase: typed.trim().normalize().toLowerCase(), clues: [...distinct.values()] };
}
