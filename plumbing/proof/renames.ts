/** Recognises a test that was renamed or moved, which is neither lost nor new. */
import { findTest } from "../source/find-test.ts";
import type { TreeFiles } from "../store/tree-files.ts";
import { type Test, unitKey } from "./test-run.ts";

/** The share of its names and values that a renamed test must keep. It may gain any number. */
const LEAST_KEPT = 0.9;
const MOST_COMPARISONS = 250_000;

interface Located {
  readonly test: Test;
  /** The names and values in its body. Undefined if its definition was not found. */
  readonly words?: readonly string[];
}

async function locate(tests: readonly Test[], files: TreeFiles): Promise<Located[]> {
  const located: Located[] = [];
  for (const [path, group] of Map.groupBy(tests, ({ file }) => file)) {
    const text = path === undefined ? undefined : files.text(path);
    const file = text === undefined ? undefined : { path: path!, text };
    for (const test of group) {
      const found = file && await findTest(file, test.title);
      located.push({ test, words: found?.tokens.filter((token) => /[\p{L}\p{N}]/u.test(token)) });
    }
  }
  return located;
}

function keepsMost(old: readonly string[], present: ReadonlySet<string>): boolean {
  return old.length > 0 && old.filter((word) => present.has(word)).length >= LEAST_KEPT * old.length;
}

/** The group that generates a test, such as a parametrised function or a table. */
function groupOf({ test }: Located): string {
  const own = /^[^[(]*(?=[[(])/.exec(test.title.at(-1) ?? "")?.[0] ?? "";
  return [unitKey(test), ...test.title.slice(0, -1), own].join("\0");
}

/** From the surest sign to the weakest. Undefined pairs with nothing. */
const KEYS: readonly ((located: Located) => string | undefined)[] = [
  ({ test }) => (test.title.length > 0 ? test.title.join("\0") : undefined),
  ({ words }) => (words?.length ? words.join("\0") : undefined),
  ({ test }) => test.title.at(-1),
  (located) => (located.words || located.test.title.length === 0 ? undefined : groupOf(located)),
];

/** Pairs each test that went with at most one that came. Gives the old id by the new. */
export async function findRenames(
  gone: readonly Test[],
  come: readonly Test[],
  before: TreeFiles,
  after: TreeFiles,
): Promise<Map<string, string>> {
  const renamed = new Map<string, string>();
  if (gone.length === 0 || come.length === 0) return renamed;
  const [old, present] = [new Set(await locate(gone, before)), new Set(await locate(come, after))];

  function pair(former: Located, successor: Located | undefined): void {
    if (!successor) return;
    renamed.set(successor.test.id, former.test.id);
    old.delete(former);
    present.delete(successor);
  }

  for (const keyOf of KEYS) {
    const candidates = Map.groupBy([...present].reverse(), keyOf);
    candidates.delete(undefined);
    for (const former of old) pair(former, candidates.get(keyOf(former))?.pop());
  }
  if (old.size * present.size > MOST_COMPARISONS) return renamed;
  const wordsOf = new Map(present.values().map((each) => [each, new Set(each.words)]));
  for (const former of old) {
    pair(
      former,
      present.values().find((each) => keepsMost(former.words ?? [], wordsOf.get(each)!)),
    );
  }
  return renamed;
}
