import type { Contract } from "../../../plumbing/contract/contract.ts";
import { publicUrl, resolveServer, type Server } from "../../../plumbing/remote/server.ts";
import type { Environment } from "../../../plumbing/sandbox/policy/environment.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import type { InspectedRun } from "../../view/run.ts";
import { onThisMachine } from "./executor-choice.ts";
import { Generation } from "./generation.ts";
import { appendIn } from "./guards.ts";
import { readHistory, readState } from "./history.ts";
import { describe } from "./inspect.ts";
import { keepAlive } from "./owner.ts";
import { type Attendance, conduct } from "./run-generation.ts";
import { flagsOf, type Means, reachModel } from "./run-options.ts";
import { WRITER } from "./work.ts";

export interface Turn extends Attendance, Means {
  readonly runId: string;
  readonly contract: Contract;
  readonly environment: Environment;
  /** Journals that the turn has begun, inside a transaction. It is called only once nothing stands in the way. */
  begin(): void;
}

/** So that the command which gil prints for going on reaches the same servers. */
function recordMeans(store: Store, runId: string, generation: number, means: Means, workers?: Server): void {
  const data = { flags: flagsOf(means, workers), server: workers && publicUrl(workers) };
  if (data.flags.length + readState(store, runId, (run) => run.flags.length) === 0) return;
  appendIn(store, runId, generation, [{ type: "means.chosen", data }]);
}

/** For the run's owner: runs one generation in `workspace`, and returns where it left the run. */
export async function takeTurn(workspace: Store, turn: Turn): Promise<InspectedRun> {
  const { runId, contract, environment } = turn;
  const workers = turn.workers === undefined ? undefined : resolveServer(turn.workers, workspace.place.folder);
  const isWriting = readState(workspace, runId, (run) => !run.exists || !run.task(WRITER).result);
  const model = await reachModel(contract, turn, isWriting, turn.signal);
  await using venue = workers
    ? await (await import("./on-workers.ts")).onWorkers(workspace, contract, environment, workers)
    : onThisMachine(workspace, contract, environment);

  const number = readState(workspace, runId, (run) => (run.exists ? run.progress.generation + 1 : 1));
  using _alive = await keepAlive(workspace, runId, number);
  workspace.db.write(() => {
    turn.begin();
    recordMeans(workspace, runId, number, turn, workers);
  });
  const setup = readState(workspace, runId, (run) => run.setup);
  await conduct(
    new Generation(workspace, setup, contract, number, environment, venue.open(setup, number), model),
    turn,
  );
  return await describe(workspace, readHistory(workspace, runId), false);
}
