import { refusal } from "../../../plumbing/base/refusal.ts";
import { append } from "../../../plumbing/journal/append.ts";
import type { InspectedRun } from "../../view/run.ts";
import { streamOf } from "./events.ts";
import { readState, storeHolding } from "./history.ts";
import { inspectIn } from "./inspect.ts";
import { commandLine, type RunPlace } from "./location.ts";
import { isAlive, ownerGoneWithin } from "./owner.ts";
import { refuse } from "./refusals.ts";

const PATIENCE_MS = 30_000;

/** Asks the owner, through the journal, to stop its processes and pause the run. No signal is sent to any process id. */
export async function cancelRun(place: RunPlace, runId: string): Promise<InspectedRun> {
  using store = storeHolding(place, runId);
  const inspectCommand = commandLine(store, "inspect", runId);
  store.db.write(() => {
    const { execution, generation } = readState(store, runId, ({ progress }) => progress);
    if (execution !== "running" || !isAlive(store, runId, generation)) {
      throw refuse("not-running", `Run ${runId} is not running.`, `See where it stands with: ${inspectCommand}`);
    }
    append(store, streamOf(runId), [{ type: "cancel.requested", data: { generation } }]);
  });

  place.progress?.(`Waiting for run ${runId} to stop`);
  if (await ownerGoneWithin(store, runId, PATIENCE_MS)) return await inspectIn(store, runId);
  throw refusal("busy", `Run ${runId} has been asked to stop, and has not yet.`, `Look again with: ${inspectCommand}`);
}
