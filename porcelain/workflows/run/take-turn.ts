import { refusal } from "../../../plumbing/cli/refusal.ts";
import type { Contract } from "../../../plumbing/contract/contract.ts";
import { createControlGroup } from "../../../plumbing/sandbox/control-group.ts";
import type { Environment } from "../../../plumbing/sandbox/environment.ts";
import { localExecutor } from "../../../plumbing/sandbox/executor.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import type { InspectedRun } from "../../view/run.ts";
import { type Attendance, conduct } from "./conduct.ts";
import { Generation } from "./generation.ts";
import { appendIn } from "./guards.ts";
import { glance, readHistory } from "./history.ts";
import { describe } from "./inspect.ts";
import { type Means, modelFlags, reachModel } from "./means.ts";
import { keepAlive } from "./owner.ts";
import { WRITER } from "./work.ts";

export interface Turn extends Attendance, Means {
  readonly runId: string;
  readonly contract: Contract;
  readonly environment: Environment;
  /** Journals that the turn has begun, inside a transaction. It is called only once nothing stands in the way. */
  begin(): void;
}

/** So that the command which gil prints for going on reaches the same servers. */
function recordFlags(store: Store, runId: string, generation: number, flags: readonly string[]): void {
  if (flags.length + glance(store, runId, (run) => run.flags.length) === 0) return;
  appendIn(store, runId, generation, [{ type: "means.chosen", data: { flags } }]);
}

/** For the run's owner: runs one generation in `workspace`, and returns where it left the run. */
export async function takeTurn(workspace: Store, turn: Turn): Promise<InspectedRun> {
  const { runId, contract } = turn;
  using group = createControlGroup(contract.budget);
  if (group && !turn.environment.bwrap) {
    throw refusal(
      "no-limits",
      "Limits on memory and processes need the sandbox, and this project runs without one.",
      "Remove them from the contract, or run: gil init --sandbox",
    );
  }
  const environment = { ...turn.environment, launcher: group?.launcher };
  using executor = localExecutor(workspace, environment);
  const isWriting = glance(workspace, runId, (run) => !run.exists || !run.task(WRITER).result);
  const model = await reachModel(contract, turn, isWriting, turn.signal);

  const number = glance(workspace, runId, (run) => (run.exists ? run.progress.generation + 1 : 1));
  using _alive = await keepAlive(workspace, runId, number);
  workspace.db.write(() => {
    turn.begin();
    recordFlags(workspace, runId, number, modelFlags(turn));
  });
  const setup = glance(workspace, runId, (run) => run.setup);
  await conduct(new Generation(workspace, setup, contract, number, environment, executor.execute, model), turn);
  return await describe(workspace, readHistory(workspace, runId), false);
}
