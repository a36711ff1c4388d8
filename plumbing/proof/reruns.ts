/** Decides which tests to run again, and on which tree, until one check's results settle all that they can. */
import type { TreeId } from "../store/id.ts";
import type { Budget } from "./budget.ts";
import type { CheckRuns, Selection } from "./check-runs.ts";
import {
  type Category,
  failsInOldForm,
  isFlaky,
  type Judged,
  judgeTests,
  outcomesOnOldCode,
  resultBefore,
} from "./classify-test.ts";
import type { ChangeFacts, CheckObservations, RunsByTree } from "./observations.ts";
import type { TestEdits } from "./test-edits.ts";
import {
  failed,
  failedToLoad,
  hasRun,
  isCommand,
  narrowRuns,
  outcomesIn,
  passed,
  type Result,
  resultsOf,
  runsAlone,
  type Test,
  type TestRun,
} from "./test-run.ts";

/** How often a test is run on each side. */
const TRIES = 5;
/** A test that is unsteady on the new code is a false alarm if it was so on the old too, so that is worth more tries. */
const TRIES_IF_UNSTABLE = 12;
const TRIES_IN_OLD_FORM = 3;
const MOST_REPEATED = 200;

export type Trees = Readonly<Record<keyof RunsByTree, TreeId>>;

/** The new code with older tests, and how those differ from the new ones. */
export interface OldForm {
  readonly tree: TreeId;
  readonly edits: TestEdits;
  readonly facts: Pick<ChangeFacts, "editedTests" | "settings">;
}

/** The tests themselves where their runner can run them alone, and otherwise the whole check. */
export function selectionOf(tests: readonly Test[]): Selection {
  return tests.every(runsAlone) ? tests : null;
}

/** Those that can run alone, then those that need the whole check, leaving out an empty batch. */
function batchesOf<Each extends Test>(tests: readonly Each[]): Each[][] {
  return [tests.filter(runsAlone), tests.filter((test) => !runsAlone(test))].filter(({ length }) => length > 0);
}

export class Reruns {
  /** Judging tens of thousands of tests takes a while, and only another run can change the outcome. */
  #judged?: { readonly runCount: number; readonly tests: readonly Judged[] };

  constructor(
    private readonly runs: CheckRuns,
    private readonly observed: CheckObservations,
    private readonly trees: Trees,
    private readonly change: ChangeFacts,
    private readonly edits: TestEdits,
    private readonly budget: Budget,
  ) {}

  having(...wanted: Category[]): Result[] {
    const runCount = Object.values(this.trees).reduce((sum, tree) => sum + this.runs.on(tree).length, 0);
    if (this.#judged?.runCount !== runCount) this.#judged = { runCount, tests: judgeTests(this.observed, this.change) };
    return this.#judged.tests.filter(({ category }) => wanted.includes(category)).map(({ test }) => test);
  }

  /** Tries each newly failing test again on both sides, to tell a break from a flaky test. */
  async retryFailures(): Promise<void> {
    const { present } = this.trees;
    for (const [old, selection] of this.#suspects("broken", "unstable")) {
      await this.#repeat([old, present], selection, selection ? TRIES + 1 : TRIES, selection ? 1 : 0);
    }
    // Passing by itself clears nothing. Only the suite can show that a failure in the suite does not come back.
    const passesAlone = (test: Test): boolean => outcomesIn(narrowRuns(this.observed.present), test).some(passed);
    if (this.having("broken").some(passesAlone)) await this.#untilRuns(present, 2);
  }

  /** Call it last, since any run on the new code can show one more test to be unsteady. */
  async retryUnstable(budget: Budget): Promise<void> {
    for (const [old, selection] of this.#suspects("unstable")) {
      await this.#repeat([old], selection, TRIES_IF_UNSTABLE, 0, budget);
    }
  }

  /** Batches of the tests that are worth trying again, each with the old tree that has them. */
  #suspects(...wanted: Category[]): (readonly [TreeId, Selection])[] {
    const { added, now } = this.observed;
    const suspects = this.having(...wanted).filter((test) => !failedToLoad(test) && (now.hasEnded || !isCommand(test)));
    const oldTreeOf = ({ id }: Test): TreeId => (added.has(id) ? this.trees.oldCode : this.trees.base);
    return [...Map.groupBy(suspects.slice(0, MOST_REPEATED), oldTreeOf)].flatMap(([old, tests]) =>
      batchesOf(tests).map((batch) => [old, selectionOf(batch)] as const)
    );
  }

  /** Runs an older form of the tests that were edited, on the new code. */
  async tryOldForm({ tree, edits, facts: { editedTests, settings } }: OldForm): Promise<void> {
    const { base, present } = this.trees;
    if (tree === present || tree === base) return;
    const { before, now, scripts } = this.observed;
    const isOwnTest = now.runners.length === 0
      ? editedTests.length > 0
      : scripts.some((path) => editedTests.includes(path));
    const isWhole = isOwnTest || edits.concernsAll || settings.length > 0;
    const renamed = new Set(this.observed.renamed.values());
    const concerned = resultsOf(before).filter((test) =>
      hasRun(test) && (edits.concerned.has(test.id) || renamed.has(test.id))
    );
    if (!isWhole && concerned.length === 0) return;

    this.budget.spend(await this.runs.once(tree, isWhole ? null : selectionOf(concerned)));
    const runs = this.runs.on(tree);
    const doubtful = resultsOf(before).filter((old) => passed(old) && failsInOldForm(this.observed, runs, old));
    const worthRetrying = doubtful.filter((old) =>
      !outcomesIn(runs, old).some(failedToLoad) && runs.every(({ hasEnded }) => hasEnded)
    );
    for (const batch of batchesOf(worthRetrying.slice(0, MOST_REPEATED))) {
      await this.#repeat([base, tree], selectionOf(batch), TRIES_IN_OLD_FORM, batch.every(runsAlone) ? 1 : 0);
    }
  }

  /** Looks for tests that fail on the old code, and repeats them. `settled` are those that another check has shown. */
  async findFixes(settled: ReadonlySet<string>, isOnlyForDoubts: boolean = false): Promise<void> {
    const { added, edited, now, vacuity } = this.observed;
    if (vacuity || now.problem) return;
    const passing = this.having("passing", "fixed", "needs-mutation", "unattributed", "no-code-change")
      .filter(({ id }) => !settled.has(id));
    const mayBeFixed = (test: Test): boolean =>
      failed(resultBefore(this.observed, test)) ||
      (this.change.altersCode && (added.has(test.id) || edited.has(test.id)));
    await this.#confirm(passing.filter(mayBeFixed), isOnlyForDoubts);

    const { oldCode, base } = this.trees;
    const hasAny = settled.size > 0 || this.having("fixed", "needs-mutation").length > 0;
    if (isOnlyForDoubts || hasAny || !this.change.altersCode || oldCode === base) return;
    const { concerned, concernsAll } = this.edits;
    await this.#confirm(
      passing.filter((test) => !isCommand(test) && !mayBeFixed(test) && (concernsAll || concerned.has(test.id))),
    );
  }

  async #confirm(candidates: readonly Result[], isOnlyForDoubts: boolean = false): Promise<void> {
    const { base, oldCode, present } = this.trees;
    const onOldCode = (test: Test): Result[] => outcomesOnOldCode(this.observed.oldCode, test);
    for (const batch of batchesOf(candidates)) {
      const isKnown = batch.every((test) => onOldCode(test).length > 0);
      if (!isKnown) this.budget.spend(await this.runs.once(oldCode, selectionOf(batch)));

      const needsRepeats = !isOnlyForDoubts || !this.change.altersCode;
      const failing = batch.filter((test) => needsRepeats && onOldCode(test).some(failed));
      const surestFirst = failing.toSorted((a, b) =>
        Number(onOldCode(a).some(failedToLoad)) - Number(onOldCode(b).some(failedToLoad))
      );
      const repeated = surestFirst.filter((test) => !this.#onlySharesItsUnit(test)).slice(0, MOST_REPEATED);
      await this.#repeatTests([oldCode, present], repeated);

      const mendedByTests = batch.filter((test) =>
        failed(resultBefore(this.observed, test)) && !onOldCode(test).some(failed)
      );
      await this.#repeatTests([base, oldCode], mendedByTests.slice(0, MOST_REPEATED));
      if (repeated.some((test) => this.#dependsOnOthers(test))) await this.#confirmInSuite();
    }
  }

  #onlySharesItsUnit(test: Test): boolean {
    const { oldCode, edited } = this.observed;
    return passed(resultBefore(this.observed, test)) && !edited.has(test.id) &&
      outcomesOnOldCode(oldCode, test).every(failedToLoad);
  }

  /** Whether it comes out steadily one way by itself, and the other way in the suite. */
  #dependsOnOthers(test: Test): boolean {
    const { oldCode, present } = this.observed;
    const differs = outcomesIn(narrowRuns(present), test).some(failed) ||
      outcomesIn(narrowRuns(oldCode), test).some(passed);
    return differs && !isFlaky(this.observed, test);
  }

  async #confirmInSuite(): Promise<void> {
    await this.#untilRuns(this.trees.oldCode, 1);
    await this.#repeat([this.trees.oldCode, this.trees.present], null, TRIES, 0);
  }

  async #untilRuns(tree: TreeId, count: number): Promise<void> {
    while (this.#runsOf(tree, null).length < count) this.budget.spend(await this.runs.again(tree, null));
  }

  async #repeatTests(trees: readonly TreeId[], tests: readonly Test[]): Promise<void> {
    const selection = selectionOf(tests);
    if (tests.length > 0) await this.#repeat(trees, selection, TRIES, selection ? 1 : 0);
  }

  /** The runs on a tree that ran all of a selection. */
  #runsOf(tree: TreeId, tests: Selection): TestRun[] {
    return this.runs.on(tree).filter(({ selected }) => !selected || tests?.every(({ id }) => selected.has(id)));
  }

  /** Runs the trees in turn until each has had `most` runs. The first `least` rounds are run whatever the budget. */
  async #repeat(
    trees: readonly TreeId[],
    tests: Selection,
    most: number,
    least: number,
    budget: Budget = this.budget,
  ): Promise<void> {
    for (let round = 0;; round++) {
      const due = [...new Set(trees)].filter((tree) => round < least || this.#runsOf(tree, tests).length < most);
      const estimate = due.flatMap((tree) => this.#runsOf(tree, tests).at(-1) ?? this.observed.now);
      if (due.length === 0 || (round >= least && !budget.covers(estimate))) return;
      for (const tree of due) budget.spend(await this.runs.again(tree, tests));
    }
  }
}
