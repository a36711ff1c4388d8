import type { Store } from "../../../plumbing/store/store.ts";
import { checkStates } from "../../view/check-state.ts";
import type { MonitorView, RunCard } from "../../view/monitor.ts";
import { contractOf, glance, replayRun, runIdsIn } from "./history.ts";
import { isAlive } from "./owner.ts";
import { runView } from "./view.ts";
import { graphOf } from "./work.ts";

function cardOf(store: Store, runId: string, isOwned: boolean): RunCard {
  const run = replayRun(store, runId);
  const contract = contractOf(store, run.setup);
  const view = runView(run, contract, isOwned);
  const states = new Map(view.tasks.map((task) => [task.id, task]));
  const tasks = graphOf(contract).order.map(({ id, dependsOn }) => ({ ...states.get(id)!, dependsOn }));
  return { ...view, tasks, checks: checkStates(view.checks) };
}

/** The runs that are going come first, and then the newest. With `most` at 0 they are only counted. */
export function runsOverview(store: Store, most: number): MonitorView["runs"] {
  const runs = runIdsIn(store).map((runId) => {
    const { startedAt, execution, generation } = glance(store, runId, ({ progress }) => progress);
    return { runId, startedAt, isOwned: execution === "running" && isAlive(store, runId, generation) };
  });
  runs.sort((a, b) => Number(b.isOwned) - Number(a.isOwned) || (a.startedAt < b.startedAt ? 1 : -1));
  return {
    count: runs.length,
    running: runs.filter(({ isOwned }) => isOwned).length,
    items: most > 0 ? runs.slice(0, most).map(({ runId, isOwned }) => cardOf(store, runId, isOwned)) : null,
  };
}
