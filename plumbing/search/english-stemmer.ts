/** Rare in code, and so they would count for most in a question. */
const STOP_WORDS = new Set(
  ("a an the of to in on at by for from with and or is are was were be been do does did how what why where when which " +
    "who this that these those it its i we you my our there can could should would about " +
    "because but have so than their them they will").split(" "),
);
const ENDINGS = ["", "e", "s", "es", "ed", "ing"];
const ENDING = /(?:ies|ied|ing|ed|es|(?<!s)s|e|(?<![aeiou])y)$/;
const SHORTEST_STEM = 3;

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}

/** The word without its ending, which need not be a word itself. */
export function withoutEnding(word: string): string {
  const stem = word.replace(ENDING, "");
  return stem.length < SHORTEST_STEM ? word : stem;
}

/** Other forms that the word may have. Those that are no words cost a look-up and match nothing. */
export function inflectionsOf(word: string): string[] {
  const stem = word.replace(ENDING, "");
  if (!/^[a-z]+$/.test(word) || stem.length < SHORTEST_STEM) return [];
  const endings = /^(ies|ied|y)$/.test(word.slice(stem.length)) ? ["y", "ies", "ied", "ying"] : ENDINGS;
  const forms = endings.map((ending) => stem + ending);
  if (/(.)\1(ing|ed)$/.test(word)) forms.push(stem.slice(0, -1));
  return forms.filter((form) => form !== word);
}
