/** The Monitor's data for its charts of measured values. */
import type { TreeId } from "../../../../plumbing/store/id.ts";
import { type CheckState, checkStates } from "../../../view/check-state.ts";
import type { FoldedList, Measure, Point } from "../../../view/monitor.ts";
import { type Cycle, type ExperimentState, numberOf, type Step } from "../state/experiment-state.ts";

/** One measure's points in order of time. Where a revisit put measured files back, their value comes again. */
class Series {
  readonly points: Point[] = [];
  target: Measure["target"] = null;
  readonly #byTree = new Map<TreeId, Point>();
  #tree?: TreeId;
  #isUndone = false;

  add(step: string, tree: TreeId, { value, state, target }: CheckState): void {
    const point = { step, cycle: numberOf(step), value: value!, passed: state === "passed", wentBack: this.#isUndone };
    this.points.push(point);
    this.#byTree.set(tree, point);
    [this.target, this.#tree, this.#isUndone] = [target, tree, false];
  }

  /** A revisit undid work from the Cycle `first` onwards. */
  undo(first: number): void {
    this.#isUndone ||= this.points.at(-1)!.cycle >= first;
  }

  resume(cycle: number, tree: TreeId): void {
    const known = this.#byTree.get(tree);
    if (!this.#isUndone || !known) return;
    if (tree !== this.#tree) this.points.push({ ...known, cycle, wentBack: true });
    [this.#tree, this.#isUndone] = [tree, false];
  }
}

function firstUndone(target: string): number {
  return numberOf(target) + (target.startsWith("cycle:") ? 1 : 0);
}

function seriesIn(
  state: ExperimentState,
  cycles: readonly Cycle[],
  measuring: ReadonlySet<Cycle>,
): Map<string, Series> {
  const all = new Map<string, Series>();
  const undo = (target: string): void => all.forEach((series) => series.undo(firstUndone(target)));
  const resume = (ref: string, tree: TreeId): void => all.forEach((series) => series.resume(numberOf(ref), tree));

  function follow({ ref, parent, revisitFrom, checks, closed }: Step): void {
    if (revisitFrom) undo(parent!);
    for (const check of checkStates(checks).filter(({ value }) => value !== null)) {
      if (!all.has(check.command)) all.set(check.command, new Series());
      all.get(check.command)!.add(ref, checks!.tree, check);
    }
    if (closed) resume(ref, closed.inherited.baseline.tree);
  }

  for (const cycle of cycles) {
    if (cycle.revisitFrom) undo(cycle.parent!);
    if (measuring.has(cycle)) state.stepsOf(cycle).forEach(follow);
  }
  if (state.project.revisited) undo(state.project.revisited.target);
  resume(state.cycle.ref, state.inherited.baseline.tree);
  return all;
}

/** Spares reading the Steps of a Cycle that took no measure. */
function measuredIn(state: ExperimentState, cycle: Cycle): boolean {
  const agreed = [...cycle.checks, ...state.chainAt(cycle.chain)!.checks];
  const seen = [cycle.entryRun, cycle.lastRun].flatMap((run) => run?.report.checks ?? []);
  return seen.some(({ value }) => value !== null) || (seen.length > 0 && agreed.some(({ measure }) => measure));
}

export function measuresIn(state: ExperimentState, cycles: readonly Cycle[], isUnfolded: boolean): FoldedList<Measure> {
  const measuring = cycles.filter((cycle) => measuredIn(state, cycle));
  if (!isUnfolded) {
    const seen = measuring.flatMap(({ entryRun, lastRun }) =>
      [entryRun, lastRun].flatMap((run) => checkStates(run?.report))
    );
    return {
      count: new Set(seen.filter(({ value }) => value !== null).map(({ command }) => command)).size,
      items: null,
    };
  }

  const items = Array.from(
    seriesIn(state, cycles, new Set(measuring)),
    ([command, { target, points }]) => ({ command, target, points }),
  );
  return { count: items.length, items };
}
