import { damaged } from "../../../plumbing/cli/failure.ts";
import { didYouMean } from "../../../plumbing/cli/nearest.ts";
import type { Refusal } from "../../../plumbing/cli/refusal.ts";
import { decode } from "../../../plumbing/cli/text.ts";
import type { Contract } from "../../../plumbing/contract/contract.ts";
import { staleRows } from "../../../plumbing/journal/audit.ts";
import { inspect, streamsIn } from "../../../plumbing/journal/projection.ts";
import { readChain, spanOf } from "../../../plumbing/journal/read.ts";
import { State } from "../../../plumbing/journal/state.ts";
import type { NewEvent } from "../../../plumbing/journal/stream.ts";
import { processesIn, type ProcessRecord } from "../../../plumbing/sandbox/events.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { commandOf, type RunEvent, RUNS, streamOf } from "./events.ts";
import { findRunStore, type RunPlace } from "./location.ts";
import { RunRows, type Setup } from "./model.ts";
import { refuse } from "./refusals.ts";

/** On whose behalf a process ran. */
export interface ProcessOwner {
  readonly run: string;
  readonly generation: number;
  readonly task: string | null;
}

/** A run as its events tell it, each checked against its hash and its place in the chain. */
export interface History {
  readonly run: RunRows;
  readonly contract: Contract;
  readonly processes: readonly (ProcessRecord & { readonly owner: ProcessOwner })[];
}

/** The cached state, for a caller that has just written it or needs only a glance. */
export function glance<Result>(store: Store, runId: string, look: (run: RunRows) => Result): Result {
  return inspect(store, streamOf(runId), (state) => look(new RunRows(state)));
}

export function runIdsIn(store: Store): string[] {
  return streamsIn(store, RUNS).map(({ name }) => name.slice(RUNS.name.length));
}

function noRun(runId: string, known: readonly string[]): Refusal {
  return refuse(
    "no-run",
    `There is no run "${runId}" in this store.${didYouMean(runId, known)}`,
    "List the runs with: gil run list. If it was started with --state-dir, give that again.",
  );
}

/** The store that holds a run. */
export function storeHolding(place: RunPlace, runId: string): Store {
  using onFailure = new DisposableStack();
  const store = onFailure.use(findRunStore(place));
  if (!store || !glance(store, runId, (run) => run.exists)) throw noRun(runId, store ? runIdsIn(store) : []);
  onFailure.move();
  return store;
}

export function contractOf(store: Store, { contract }: Setup): Contract {
  return JSON.parse(decode(store.objects.read(contract)));
}

/** With `commandId`, the run as that command left it. */
export function readHistory(store: Store, runId: string, commandId?: string): History {
  const stream = streamOf(runId);
  return store.db.read(() => {
    const { first, last } = spanOf(store, stream.name);
    // A dead owner's processes can be journaled after the run's own last event.
    const isOpen = glance(store, runId, ({ progress }) => progress.execution === "running");
    const events = [...readChain(store, first, isOpen ? Infinity : last)];

    const state = new State();
    let isPastCommand = false;
    for (const event of events.filter((each) => each.stream === stream.name)) {
      const command = commandOf(event as NewEvent as RunEvent);
      if (isPastCommand && command !== undefined) break;
      isPastCommand ||= commandId !== undefined && command?.id === commandId;
      stream.reduce(state, event as NewEvent as RunEvent, event.at);
    }
    const [stale] = commandId === undefined ? staleRows(store, stream, state) : [];
    if (stale) throw damaged(`the cached state "${stale}" of run ${runId} differs from its events.`);

    const run = new RunRows(state);
    const processes = processesIn(events).filter((process): process is History["processes"][number] => {
      return (process.owner as ProcessOwner | undefined)?.run === runId;
    });
    return { run, contract: contractOf(store, run.setup), processes };
  });
}
