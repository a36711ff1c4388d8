import { distance } from "fastest-levenshtein";

const LONGEST_COMPARED = 64;

/** A sentence offering the known word that was probably meant, with a leading space, or nothing. */
export function didYouMean(word: string, known: readonly string[]): string {
  const typed = word.slice(0, LONGEST_COMPARED).toLowerCase();
  const ranked = known
    .map((candidate) => ({ candidate, cost: cost(typed, candidate) }))
    .sort((a, b) => a.cost - b.cost);
  const best = ranked.at(0);
  return best && best.cost <= Math.max(2, typed.length / 2) ? ` Did you mean ${best.candidate}?` : "";
}

function cost(typed: string, candidate: string): number {
  const edits = distance(typed, candidate);
  const isPart = typed.length > 3 && (candidate.includes(typed) || typed.includes(candidate));
  return isPart ? Math.min(edits, 2) : edits;
}
