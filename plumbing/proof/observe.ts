/** Gathers all that a verdict is made from. Each check runs whole on each side, and after that only as far as needed. */
import { findTest } from "../source/find-test.ts";
import type { Store } from "../store/store.ts";
import { changedSettings } from "../suite/settings/changed-settings.ts";
import { Budget } from "./budget.ts";
import type { CheckRuns } from "./check-runs.ts";
import { settingsDoubts, specialCaseDoubts } from "./file-doubts.ts";
import { tryMutants } from "./mutation.ts";
import type { ChangeFacts, CheckObservations, Observations, PlannedCheck } from "./observations.ts";
import { findRenames } from "./renames.ts";
import { Reruns, type Trees } from "./reruns.ts";
import { type Sides, splitChange } from "./split-change.ts";
import { testEditsOf } from "./test-edits.ts";
import { testFilesAmong } from "./test-files.ts";
import { failed, hasRun, passed, type Result, resultsOf, type TestRun, unitKey } from "./test-run.ts";

export interface Plan {
  readonly sides: Sides;
  readonly planned: readonly PlannedCheck[];
  /** Beside `planned`. */
  readonly runs: readonly CheckRuns[];
  /** The manifests in which dependencies changed. */
  readonly manifests: readonly string[];
  /** Whether one of the checks has to write a report. */
  readonly expectsReport: boolean;
  readonly protect: readonly string[];
  readonly isFree: (path: string) => boolean;
}

type BothSides = Pick<CheckObservations, "before" | "now" | "dependencies">;

async function runBothSides(runs: CheckRuns, { sides, manifests }: Plan): Promise<BothSides> {
  const now = await runs.whole(sides.tree, ({ command }) => passed(command));
  const earlier = manifests.length > 0 ? runs.withOwnDependencies(sides.base) : undefined;
  if (earlier) return { now, before: earlier, dependencies: "earlier" };
  return { now, before: await runs.whole(sides.base), dependencies: manifests.length > 0 ? "unknown" : "same" };
}

function onlyIn(run: TestRun, other: TestRun): Result[] {
  return [...run.tests.values()].filter(({ id }) => !other.tests.has(id));
}

/** Of the tests that only the new side reports, those that are new. The others were there, and kept from running. */
async function writtenAmong(come: readonly Result[], before: TestRun, sides: Sides): Promise<string[]> {
  const isCutShort = before.stoppedEarly || before.problem !== undefined || failed(before.command);
  const changed = new Set(sides.changed.map(({ path }) => path));
  const oldFiles = new Map(sides.changed.map(({ path }) => [path, { path, text: "" }]));
  const written: string[] = [];
  for (const test of come) {
    const { id, file, title } = test;
    const mayHaveBeenThere = (isCutShort || before.failedUnits.has(unitKey(test))) && title.length > 0;
    if (mayHaveBeenThere && (file === undefined || !changed.has(file))) continue;
    const old = mayHaveBeenThere ? oldFiles.get(file!)! : undefined;
    if (old) old.text ||= sides.before.text(old.path) ?? "";
    if (!old || !await findTest(old, title)) written.push(id);
  }
  return written;
}

async function namesOf(
  { before, now }: BothSides,
  { scripts }: PlannedCheck,
  sides: Sides,
): Promise<Pick<CheckObservations, "renamed" | "added">> {
  const come = onlyIn(now, before);
  const renamed = await findRenames(onlyIn(before, now).filter(hasRun), come, sides.before, sides.after);
  const added = new Set(await writtenAmong(come.filter(({ id }) => !renamed.has(id)), before, sides));
  if (!passed(before.command) && scripts.some((path) => !sides.before.has(path) && sides.after.has(path))) {
    added.add(now.command.id);
  }
  return { renamed, added };
}

/** Whether the check, as one test, may hold a new one that no runner reports. */
function hasOwnNewTests(now: TestRun, { scripts }: PlannedCheck, { editedTests, addedTests }: ChangeFacts): boolean {
  const written = [...editedTests, ...addedTests];
  return now.runners.length === 0 ? written.length > 0 : scripts.some((path) => written.includes(path));
}

/** Earlier runs matter only for a test that does not simply pass on both sides. */
function isUneventful({ before, now }: BothSides): boolean {
  return before.tests.size === now.tests.size && ![...resultsOf(before), ...resultsOf(now)].some(failed);
}

export async function observe(store: Store, plan: Plan): Promise<Observations> {
  const { sides, planned, runs, manifests, protect, isFree } = plan;
  const firsts: BothSides[] = [];
  for (const each of runs) firsts.push(await runBothSides(each, plan));

  const wholes = firsts.flatMap(({ before, now }) => [before, now]);
  const paths = sides.changed.map(({ path }) => path);
  const scripts = planned.flatMap(({ scripts }) => scripts);
  const testFiles = await testFilesAmong(paths, {
    ...sides,
    scripts,
    protect,
    tests: wholes.flatMap(({ tests }) => [...tests.values()]),
  });
  const runners = [...new Set(wholes.flatMap(({ runners }) => runners))];
  const settings = await changedSettings(
    planned.map(({ check }) => check.argv),
    sides.before,
    sides.after,
    paths,
    runners,
  );
  const split = await splitChange(store, sides, testFiles, settings, isFree);
  const change = { ...split.facts, manifests };
  const trees: Trees = { base: sides.base, oldCode: split.oldCode, oldTests: split.oldTests, present: sides.tree };

  const hasReport = firsts.some(({ now }) => now.runners.includes("junit") || now.runners.includes("tap"));
  const suiteMs = firsts.reduce((sum, { now }) => sum + now.durationMs, 0);
  const [budget, mutationBudget] = [new Budget(suiteMs), new Budget(suiteMs)];
  const fixed = new Set<string>();
  const checks: CheckObservations[] = [];
  for (const [index, first] of firsts.entries()) {
    const own = runs[index];
    const edits = await testEditsOf(split.tests, [...first.before.tests.values()], [...first.now.tests.values()]);
    const observed: CheckObservations = {
      ...planned[index],
      ...first,
      ...(plan.expectsReport && !hasReport && first.now.runners.length === 0 && { vacuity: "no-report" }),
      ...await namesOf(first, planned[index], sides),
      edited: hasOwnNewTests(first.now, planned[index], change)
        ? new Set(edits.edited).add(first.now.command.id)
        : edits.edited,
      base: own.on(trees.base),
      oldCode: own.on(trees.oldCode),
      oldTests: trees.oldTests === trees.present ? [] : own.on(trees.oldTests),
      present: own.on(trees.present),
      history: isUneventful(first) && split.tests.length === 0 ? [] : own.history(trees.base),
    };
    const reruns = new Reruns(own, observed, trees, change, edits, budget);
    await reruns.retryFailures();
    await reruns.tryOldTests();
    await reruns.findFixes(fixed);

    for (const { id } of reruns.having("fixed")) fixed.add(id);
    const unsure = fixed.size === 0 && !observed.vacuity ? reruns.having("needs-mutation") : [];
    const context = { sides, split, budget: mutationBudget };
    checks.push(
      unsure.length > 0 ? { ...observed, mutation: await tryMutants(store, own, observed, unsure, context) } : observed,
    );
  }
  return { change, checks, doubts: [...settingsDoubts(settings), ...await specialCaseDoubts(checks, sides, split)] };
}
