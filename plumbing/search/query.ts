import { encode } from "../base/text.ts";
import { inflectionsOf, isStopWord } from "./english-stemmer.ts";
import { isSuffix, stemOf } from "./korean-stemmer.ts";
import { bigramsOf, plainText, UNSPACED } from "./normalise-text.ts";
import { refuse } from "./refusals.ts";
import { eachTerm, hashOfTerm, termAt } from "./terms.ts";

const LONGEST_QUERY = 2000;
const INFLECTED = 0.7;
const COMPOUND = 0.8;
const INCIDENTAL = 0.2;

export interface Term {
  readonly text: string;
  readonly hash: number;
  /** How much it counts, beside the word as it was typed. */
  readonly similarity: number;
}

/** One thing to look for, in any of several forms. */
export interface TermGroup {
  readonly terms: readonly Term[];
  readonly weight: number;
  /** Whether it makes a passage a hit. Otherwise it only ranks those that are hits anyway. */
  readonly isSufficient: boolean;
}

export interface Query {
  /** As typed, in lower case. */
  readonly phrase: string;
  readonly groups: readonly TermGroup[];
}

function termGroup(text: string, weight: number, isSufficient: boolean, otherForms: readonly string[] = []): TermGroup {
  const term = (form: string): Term => ({
    text: form,
    hash: hashOfTerm(form),
    similarity: form === text ? 1 : INFLECTED,
  });
  return { terms: [text, ...otherForms].map(term), weight, isSufficient };
}

/** Words that follow each other may be one name in the text: "parse date" is `parseDate`. */
function spacedGroups(text: string): TermGroup[] {
  const bytes = encode(text);
  const words: string[] = [];
  const compounds: string[] = [];
  eachTerm(
    bytes,
    (_hash, start, end, isCompound) => (isCompound ? compounds : words).push(termAt(bytes, start, end)),
  );

  const significant = words.filter((word) => !isStopWord(word));
  for (const list of [words, significant]) compounds.push(...list.slice(1).map((word, index) => list[index] + word));
  if (words.length > 2) compounds.push(words.join(""));
  const isSignificant = (word: string): boolean => significant.length === 0 || !isStopWord(word);
  return [
    ...words.map((
      word,
    ) => (isSignificant(word) ? termGroup(word, 1, true, inflectionsOf(word)) : termGroup(word, INCIDENTAL, false))),
    ...compounds.map((compound) => termGroup(compound, COMPOUND, true)),
  ];
}

function unspacedGroups(word: string): TermGroup[] {
  const stem = stemOf(word);
  const bigrams = bigramsOf(word);
  if (bigrams.length === 0) return [termGroup(word, 1, true)];
  const significant = bigramsOf(stem).length;
  if (significant === 0) return [termGroup(stem, INFLECTED, true), termGroup(bigrams[0], 1, true)];
  const weight = significant ** -0.5;
  return bigrams.map((
    bigram,
    at,
  ) => (at < significant ? termGroup(bigram, weight, true) : termGroup(bigram, INCIDENTAL, false)));
}

/** Any text is a query. Nothing in it is an operator. */
export function parseQuery(typed: string): Query {
  if (typed.length > LONGEST_QUERY) {
    throw refuse("bad-query", `The query is longer than ${LONGEST_QUERY} characters.`, "Search for fewer words.");
  }
  const text = plainText(typed);
  const isParticle = ({ 0: run, index }: RegExpExecArray): boolean => /\S/.test(text[index - 1] ?? "") && isSuffix(run);
  const unspaced = [...text.matchAll(UNSPACED)].filter((match) => !isParticle(match));
  const groups = [...spacedGroups(text.replace(UNSPACED, " ")), ...unspaced.flatMap(([run]) => unspacedGroups(run))];
  if (groups.length === 0) {
    throw refuse("bad-query", "The query has no letter or digit.", "Search for words, such as: gil search parse date");
  }

  const strongestLast = groups.toSorted((a, b) => a.weight - b.weight);
  const distinct = new Map(strongestLast.map((each) => [each.terms[0].text, each]));
  return { phrase: typed.trim().normalize().toLowerCase(), groups: [...distinct.values()] };
}
