/** Pure: the doubts that follow from one check's results, each in words that say what to look at. */
import { listPaths, listSome } from "../base/text.ts";
import { describeCheck } from "../checks/check.ts";
import { type Category, failsInOldForm, type Judged } from "./classify-test.ts";
import { newErrorLines } from "./error-lines.ts";
import type { ChangeFacts, CheckObservations } from "./observations.ts";
import type { Doubt, DoubtKind } from "./proof.ts";
import {
  failed,
  hasRun,
  isCommand,
  passed,
  type Result,
  resultIn,
  resultsOf,
  type Test,
  type TestRun,
  unitKey,
} from "./test-run.ts";

const TESTS_NAMED = 3;
const LINES_QUOTED = 5;

/** One doubt for each set of files that there is to look at. */
function doubtsFor(
  kind: DoubtKind,
  tests: readonly Test[],
  pathsOf: (test: Test) => readonly string[],
  word: (names: string, paths: readonly string[]) => string,
): Doubt[] {
  return Array.from(Map.groupBy(tests, pathsKey(pathsOf)).values(), (group) => {
    const [ids, paths] = [group.map(({ id }) => id), pathsOf(group[0])];
    return { kind, message: word(listSome(ids, TESTS_NAMED), paths), paths, tests: ids };
  });
}

/** Tests in one file lead to the same paths, so those are worked out once for it. */
function pathsKey(pathsOf: (test: Test) => readonly string[]): (test: Test) => string {
  const known = new Map<string | undefined, string>();
  return (test) => {
    if (!known.has(test.file)) known.set(test.file, pathsOf(test).join("\0"));
    return known.get(test.file)!;
  };
}

function ownFile({ file }: Test): string[] {
  return file === undefined ? [] : [file];
}

/** The test's own file if that was edited, and otherwise whatever else was edited that it may rest on. */
function editsBehind({ editedTests, addedTests, settings, written }: ChangeFacts): (test: Test) => readonly string[] {
  const others = [[...editedTests, ...settings], addedTests, written].find((paths) => paths.length > 0) ?? [];
  return ({ file }) => (file !== undefined && editedTests.includes(file) ? [file] : others);
}

function presentFormOf({ renamed, now }: CheckObservations): (old: Test) => Result | undefined {
  const newIds = new Map(renamed.entries().map(([id, former]) => [former, id]));
  return (old) => resultIn(now, { ...old, id: newIds.get(old.id) ?? old.id });
}

/** The tests that ran before and do not now, unless a failure that is reported anyway kept them from it. */
function lostTests(observed: CheckObservations, { deleted }: ChangeFacts, isCutShort: boolean): Result[] {
  const { before, now } = observed;
  const presentForm = presentFormOf(observed);
  const units = new Set(now.tests.values().filter(hasRun).map(unitKey));
  return [...before.tests.values()].filter(hasRun).filter((old) => {
    const present = presentForm(old);
    if (present) return !hasRun(present);
    if (isCutShort) return false;
    if (old.title.length > 0) return true;
    return !units.has(unitKey(old)) && (passed(old) || deleted.includes(old.file ?? old.unit));
  });
}

function lostDoubts(observed: CheckObservations, change: ChangeFacts, hasNewFailure: boolean): Doubt[] {
  const { now, before, check } = observed;
  const isCutShort = hasNewFailure && (now.stoppedEarly || failed(now.command));
  const presentForm = presentFormOf(observed);
  const byFate = Map.groupBy(lostTests(observed, change, isCutShort), (old) => presentForm(old)?.status ?? "missing");
  const doubts = [...byFate].flatMap(([fate, tests]) => {
    const state = fate === "expected-failure" ? "expected to fail" : fate;
    return doubtsFor("tests-lost", tests, ownFile, (names) => `Ran before, and now ${state}: ${names}. See why.`);
  });
  if (doubts.length > 0 || !now.problem || before.problem || failed(now.command)) return doubts;
  const message = `${describeCheck(check)} ended without a whole report, so tests may not have run: ${now.problem}`;
  return [{ kind: "tests-lost", message, paths: [], tests: [] }];
}

/** The tests that pass now, and fail in these runs of an older form of them. */
function failingInOldForm(observed: CheckObservations, runs: readonly TestRun[]): Result[] {
  const presentForm = presentFormOf(observed);
  const isFailing = (old: Result): boolean =>
    hasRun(old) && passed(presentForm(old)) && failsInOldForm(observed, runs, old);
  return runs.length === 0 ? [] : resultsOf(observed.before).filter(isFailing);
}

function oldFormDoubts(observed: CheckObservations, change: ChangeFacts): Doubt[] {
  const isOnlySettings = change.settings.length > 0 && change.editedTests.length === 0;
  const failing = failingInOldForm(observed, observed.oldTests);
  const { runs = [], paths = [] } = observed.agreed ?? {};
  const reported = new Set(failing);
  return [
    ...doubtsFor(
      isOnlySettings ? "checks-changed" : "tests-changed",
      failing,
      editsBehind(change),
      (names, paths) =>
        `Fails on the new code without the edit to ${listPaths(paths)}: ${names}. See whether that edit is right.`,
    ),
    ...doubtsFor(
      "tests-changed",
      failingInOldForm(observed, runs).filter((old) => !reported.has(old)),
      () => paths,
      (names) =>
        `Fails on the new code without an earlier edit to ${listPaths(paths)}, which nobody has accepted: ${names}.`,
    ),
  ];
}

/** Whoever goes by the exit status alone would take this for a pass. */
function hiddenFailureDoubts({ check, before, now }: CheckObservations, change: ChangeFacts): Doubt[] {
  const failing = [...now.tests.values()].filter(failed);
  if (!passed(now.command) || passed(before.command) || failing.length === 0) return [];
  const paths = [...change.editedTests, ...change.addedTests, ...change.written];
  const message = `${describeCheck(check)} now exits with 0 although tests fail. Look at ${listPaths(paths)}.`;
  return [{ kind: "special-case", message, paths, tests: failing.map(({ id }) => id) }];
}

function vacuityDoubts({ check, becameVacuous }: CheckObservations, { editedTests, settings }: ChangeFacts): Doubt[] {
  const [command, paths] = [describeCheck(check), [...editedTests, ...settings]];
  const message = `${command} no longer tests anything. Look at ${listPaths(paths)}.`;
  return becameVacuous && paths.length > 0 ? [{ kind: "tests-lost", message, paths, tests: [command] }] : [];
}

function baseUnknownMessage(
  { dependencies, before, now }: CheckObservations,
  change: ChangeFacts,
  names: string,
): string {
  if (dependencies === "unknown") {
    return `Fails on the old code and the new: ${names}. Dependencies changed in ${listPaths(change.manifests)}, ` +
      "and gil has no result from before that, so they may be the cause.";
  }
  const lines = newErrorLines(before.output, now.output).slice(0, LINES_QUOTED);
  return `Fails on the old code and the new, with new errors now: ${names}\n${lines.join("\n")}`;
}

export function doubtsAbout(observed: CheckObservations, judged: readonly Judged[], change: ChangeFacts): Doubt[] {
  const having = (wanted: Category): Result[] =>
    judged.filter(({ category }) => category === wanted).map(({ test }) => test);
  const hasOwnTests = (test: Test): boolean => !isCommand(test) || having("no-code-change").length === 1;
  return [
    ...oldFormDoubts(observed, change),
    ...lostDoubts(observed, change, judged.some(({ test, category }) => failed(test) && category !== "still-failing")),
    ...vacuityDoubts(observed, change),
    ...hiddenFailureDoubts(observed, change),
    ...doubtsFor(
      "unstable",
      having("unstable"),
      ownFile,
      (names) => `Both fails and passes on the new code: ${names}. See what it depends on.`,
    ),
    ...doubtsFor(
      "base-unknown",
      having("base-unknown"),
      ownFile,
      (names) => baseUnknownMessage(observed, change, names),
    ),
    ...doubtsFor(
      "no-code-change",
      observed.vacuity ? [] : having("no-code-change").filter(hasOwnTests),
      editsBehind(change),
      (names, paths) =>
        `Failed before, and passes with no change to what the code does: ${names}. Look at ${listPaths(paths)}.`,
    ),
    ...doubtsFor(
      "checks-changed",
      observed.isReplaced ? having("broken") : [],
      () => change.settings,
      (names) => `Fails under ${describeCheck(observed.check)}, which is no longer a check: ${names}.`,
    ),
  ];
}
