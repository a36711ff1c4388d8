/** The runs of a project, as the Monitor shows them. */
import { pathFrom } from "../../../plumbing/base/files.ts";
import { scannedTrees, type Snapshot } from "../../../plumbing/scan/scan.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { type Change, diffTrees } from "../../../plumbing/store/tree-diff.ts";
import { childPath, EMPTY_TREE, entryAt, storedTrees } from "../../../plumbing/store/tree.ts";
import { checkStates } from "../../view/check-state.ts";
import { storedDiff } from "../../view/file-diffs.ts";
import type { RunBrief, RunCard, Runs, RunStanding } from "../../view/monitor.ts";
import { contractOf, readState, replayRun, runIdsIn } from "./history.ts";
import { isAlive } from "./owner.ts";
import type { Progress, Setup } from "./state.ts";
import { graphOf } from "./tasks.ts";
import { runView } from "./view.ts";

const MOST_CURRENT = 3;
/** Only the newest are looked at for what can be applied, and for what was. */
const MOST_RECENT = 20;

interface RunSummary {
  readonly setup: Setup;
  readonly progress: Progress;
  readonly isOwned: boolean;
}

function summaryOf(store: Store, runId: string): RunSummary {
  const { setup, progress } = readState(store, runId, ({ setup, progress }) => ({ setup, progress }));
  return { setup, progress, isOwned: progress.execution === "running" && isAlive(store, runId, progress.generation) };
}

/** Where the run's folder is among the scanned files, if it is. */
function prefixOf(store: Store, scan: Snapshot, { root }: Setup): string | undefined {
  const path = pathFrom(store.root, root);
  return path === "" || entryAt(scannedTrees(scan, store), scan.tree, path) ? path : undefined;
}

function hasLeftBase(store: Store, scan: Snapshot, setup: Setup): boolean {
  const prefix = prefixOf(store, scan, setup);
  if (prefix === undefined) return false;
  return (entryAt(scannedTrees(scan, store), scan.tree, prefix)?.id ?? EMPTY_TREE) !== setup.base;
}

function briefOf(store: Store, scan: Snapshot, { setup, progress, isOwned }: RunSummary): RunBrief {
  const { goal, apply } = contractOf(store, setup);
  const { execution, verification, application, published, successor, candidate } = progress;
  function standing(): RunStanding {
    if (verification === "violated") return verification;
    if (verification === "pending") return execution === "running" && !isOwned ? "paused" : execution;
    if (application) return "applied";
    if (apply === "artifact-only" || published || successor || candidate!.tree === setup.base) return "verified";
    return hasLeftBase(store, scan, setup) ? "outdated" : "ready";
  }
  return { runId: setup.runId, goal, standing: standing(), checks: checkStates(progress.checks) };
}

function isKept({ objects }: Store, { setup, progress: { candidate } }: RunSummary): boolean {
  return candidate !== null &&
    [setup.base, candidate.tree].every((tree) => tree === EMPTY_TREE || objects.hasTree(tree));
}

function cardOf(store: Store, scan: Snapshot, summary: RunSummary): RunCard {
  const { setup, progress, isOwned } = summary;
  const contract = contractOf(store, setup);
  const view = runView(replayRun(store, setup.runId), contract, isOwned);
  const states = new Map(view.tasks.map((task) => [task.id, task]));
  const tasks = graphOf(contract).order.map(({ id, dependsOn }) => ({ ...states.get(id)!, dependsOn }));
  const diff = isKept(store, summary) ? storedDiff(store, setup.base, progress.candidate!.tree) : null;
  return { ...view, ...briefOf(store, scan, summary), tasks, diff };
}

function currentAmong(store: Store, scan: Snapshot, recent: readonly RunSummary[]): RunBrief[] {
  const open = recent
    .filter(({ isOwned, progress }) => isOwned || (progress.verification === "verified" && !progress.application))
    .map((run) => briefOf(store, scan, run)).filter(({ standing }) => standing === "running" || standing === "ready");
  return open.length > 0 ? open.slice(0, MOST_CURRENT) : recent.slice(0, 1).map((run) => briefOf(store, scan, run));
}

/** A file that has been edited since a run wrote it is no longer the run's doing. */
function authorsOf(
  store: Store,
  scan: Snapshot,
  recent: readonly RunSummary[],
  changes: readonly Change[],
): Runs["authors"] {
  const unexplained = new Set(changes.map(({ path }) => path));
  const scanned = scannedTrees(scan, store);
  return recent.flatMap((run) => {
    const { setup, progress } = run;
    if (unexplained.size === 0 || !progress.application || !isKept(store, run)) return [];
    const prefix = prefixOf(store, scan, setup);
    if (prefix === undefined) return [];
    const made = diffTrees(storedTrees(store.objects), setup.base, progress.candidate!.tree)
      .map(({ path, after }) => ({ path: childPath(prefix, path), after }))
      .filter(({ path, after }) => unexplained.has(path) && entryAt(scanned, scan.tree, path)?.id === after?.id);
    made.forEach(({ path }) => unexplained.delete(path));
    return made.length > 0 ? [{ runId: setup.runId, files: made.length }] : [];
  });
}

/** The runs that are going come first, and then the newest. */
export function runsOverview(store: Store, scan: Snapshot, changes: readonly Change[], isUnfolded: boolean): Runs {
  const runs = runIdsIn(store).map((runId) => summaryOf(store, runId));
  runs.sort((a, b) => Number(b.isOwned) - Number(a.isOwned) || (a.progress.startedAt < b.progress.startedAt ? 1 : -1));
  const recent = runs.slice(0, MOST_RECENT);
  const hasFailed = ({ progress: { execution, verification } }: RunSummary): boolean =>
    verification === "violated" || execution === "failed" || execution === "quarantined";
  return {
    count: runs.length,
    running: runs.filter(({ isOwned }) => isOwned).length,
    passed: runs.filter(({ progress }) => progress.verification === "verified").length,
    failed: runs.filter(hasFailed).length,
    current: currentAmong(store, scan, recent),
    authors: authorsOf(store, scan, recent, changes),
    items: isUnfolded ? recent.map((run) => cardOf(store, scan, run)) : null,
  };
}
