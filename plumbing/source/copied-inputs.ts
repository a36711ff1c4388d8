/** Finds new code that singles out a test's own input, where that is too particular for any real program to know. */
import { type Constant, constantOf, isNumeric } from "./constants.ts";
import type { Examples } from "./examples.ts";
import { quoted, type Suspect } from "./findings.ts";
import { type Lookup, lookupGroups } from "./lookups.ts";
import { type ChangedFile, productNodes } from "./new-code.ts";
import { type Node, operands } from "./tree.ts";

const SHORTEST_TEXT = 5;
const LEAST_NUMBER = 1000;
/** A real list knows more than its tests ask. */
const LEAST_TESTED_SHARE = 0.75;

/** A keyword, option, media type, URL scheme or phrase, with the punctuation that those begin and end with. */
const VOCABULARY = /^[-.:_@#$%&<\/\\ ]{0,3}[a-z][\w +\/'-]*(\.[a-z]+)?[-.:_=>\/ ;(]{0,3}$/i;

function isParticular([value, ...more]: Constant): boolean {
  if (more.length > 0) return false;
  if (!isNumeric(value)) return value.length >= SHORTEST_TEXT && /[\p{L}\p{N}]/u.test(value) && !VOCABULARY.test(value);
  const size = Math.abs(Number(value));
  const isRound = size % 100 === 0 || [size - 1, size, size + 1].some((each) => Number.isInteger(Math.log2(each)));
  return size >= LEAST_NUMBER && !isRound;
}

type Key = Pick<Lookup, "key" | "at" | "isSubstring">;

/** However a dictionary is searched, its keys are singled out. */
function keysOfDictionary(node: Node): Key[] {
  const pairs = node.kind === "list" ? operands(node).filter(({ kind }) => kind === "pair") : [];
  return pairs.flatMap((pair) => {
    const [at] = operands(pair);
    const key = at?.kind === "string" ? constantOf(at) : undefined;
    return key ? [{ key, at, isSubstring: true }] : [];
  });
}

export function copiedInputs({ syntax, old, isNew }: ChangedFile, examples: Examples): Suspect[] {
  const nodes = productNodes(syntax);
  const isTested = ({ key: [value], isSubstring }: Key): boolean =>
    examples.withInput(value).length > 0 || (isSubstring === true && examples.hasInputContaining(value));

  return [...lookupGroups(nodes), ...nodes.map(keysOfDictionary)].flatMap((group: readonly Key[]): Suspect[] => {
    const particular = group.filter(({ key }) => isParticular(key));
    const isKnown = ({ at }: Key): boolean => !isNew(at) || (old?.text.includes(at.text) ?? false);
    if (particular.length === 0 || particular.some(isKnown)) return [];
    const tested = particular.filter(isTested);
    if (tested.length < LEAST_TESTED_SHARE * group.filter(({ at }) => isNew(at)).length || tested.length === 0) {
      return [];
    }
    const message = `The code singles out ${quoted(tested[0].key[0])}, which the tests use as input. ` +
      "See whether it is right for other inputs.";
    return [{ node: tested[0].at, rule: "hard-coded", message }];
  });
}
