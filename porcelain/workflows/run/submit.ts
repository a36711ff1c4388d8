import type { Contract } from "../../../plumbing/contract/contract.ts";
import { append } from "../../../plumbing/journal/append.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { decide, type Decision } from "./decide.ts";
import { readState } from "./history.ts";
import { commandLine } from "./location.ts";
import type { Input } from "./needs.ts";
import { streamOf } from "./reduce.ts";

export interface RunHandle {
  readonly store: Store;
  readonly runId: string;
  readonly contract: Contract;
}

/** Decides on an input and commits the events, in one transaction, so that the state cannot change in between. */
export function submit({ store, runId, contract }: RunHandle, input: Input): Decision {
  const inspectCommand = commandLine(store, "inspect", runId);
  return store.db.write(() => {
    const decision = readState(store, runId, (state) => decide({ state, contract, inspectCommand }, input));
    append(store, streamOf(runId), decision.events);
    return decision;
  });
}
