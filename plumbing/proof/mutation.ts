/** Spoils the new code, to see whether a test that could not load on the old code asserts anything about the new. */
import { findTest } from "../source/find-test.ts";
import { type Mutant, mutantsOf } from "../source/mutants.ts";
import type { Store } from "../store/store.ts";
import { editTree } from "../store/tree-edit.ts";
import type { Budget } from "./budget.ts";
import type { CheckRuns } from "./check-runs.ts";
import { noticedBy } from "./classify-test.ts";
import type { CheckObservations } from "./observations.ts";
import { selectionOf } from "./reruns.ts";
import { type Sides, type SplitChange, storeText } from "./split-change.ts";
import { failedToLoad, resultIn, runsAlone, type Test, type TestRun } from "./test-run.ts";

const LEAST_TRIES = 3;
/** Spoiled code that does not compile is no try, but there has to be an end to it. */
const MOST_BEYOND_BUDGET = 6;
const MOST_TESTS = 200;
/** Spoiled code may loop for ever. */
const TIMEOUT = { factor: 3, leastMs: 3000 };

async function tokensOf(tests: readonly Test[], { after }: Sides): Promise<string[]> {
  const tokens = new Set<string>();
  for (const { file: path, title } of tests) {
    const text = path === undefined ? undefined : after.text(path);
    const found = text === undefined ? undefined : await findTest({ path: path!, text }, title);
    for (const token of found?.tokens ?? []) tokens.add(token);
  }
  return [...tokens];
}

export async function tryMutants(
  store: Store,
  runs: CheckRuns,
  observed: CheckObservations,
  candidates: readonly Test[],
  { sides, split, budget }: { sides: Sides; split: SplitChange; budget: Budget },
): Promise<CheckObservations["mutation"]> {
  const tests = (candidates.some(runsAlone) ? candidates.filter(runsAlone) : candidates).slice(0, MOST_TESTS);
  // An old test that could not load was written for all of a file, and the fix may be one bracket.
  const areOld = tests.every(({ id }) => !observed.added.has(id) && !observed.edited.has(id)) &&
    split.tests.length === 0;
  const mutants = await mutantsOf(split.source, areOld ? "whole-files" : "new-code", await tokensOf(tests, sides));
  const selection = selectionOf(tests);
  const timeoutMs = TIMEOUT.leastMs + TIMEOUT.factor * (selection ? observed.present.at(-1)! : observed.now).durationMs;
  const tried: { mutant: Mutant; run: TestRun }[] = [];
  const mutation = { available: mutants.length, tried };

  for (const mutant of mutants) {
    const loaded = tried.filter(({ run }) => !tests.every((test) => failedToLoad(resultIn(run, test))));
    const isOwed = loaded.length < LEAST_TRIES && tried.length < MOST_BEYOND_BUDGET;
    if (!isOwed && !budget.covers([tried.at(-1)!.run])) break;
    const like = sides.changed.find(({ path }) => path === mutant.path)!.after;
    const tree = editTree(store, sides.tree, new Map([[mutant.path, storeText(store, mutant.text, like)]]));
    tried.push({ mutant, run: budget.spend(await runs.once(tree, selection, timeoutMs)) });
    if (tests.some((test) => noticedBy({ ...observed, mutation }, test))) break;
  }
  return mutation;
}
