import { refusal } from "../../../plumbing/base/refusal.ts";
import type { InspectedRun } from "../../view/run.ts";
import { contractOf, readState, storeHolding } from "./history.ts";
import { inspectIn } from "./inspect.ts";
import { commandLine, type RunPlace } from "./location.ts";
import { isAlive, ownerGoneWithin } from "./owner.ts";
import { submit } from "./submit.ts";

const STOP_TIMEOUT_MS = 30_000;

/** Asks the owner, through the journal, to stop its processes and pause the run. No signal is sent to any process id. */
export async function cancelRun(place: RunPlace, runId: string): Promise<InspectedRun> {
  using store = storeHolding(place, runId);
  const inspectCommand = commandLine(store, "inspect", runId);
  store.db.write(() => {
    const { setup, progress } = readState(store, runId, ({ setup, progress }) => ({ setup, progress }));
    const isOwned = isAlive(store, runId, progress.generation);
    submit({ store, runId, contract: contractOf(store, setup) }, { kind: "cancel", isOwned });
  });

  place.progress?.(`Waiting for run ${runId} to stop`);
  if (await ownerGoneWithin(store, runId, STOP_TIMEOUT_MS)) return await inspectIn(store, runId);
  throw refusal("busy", `Run ${runId} has been asked to stop, and has not yet.`, `Look again with: ${inspectCommand}`);
}
