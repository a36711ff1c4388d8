/** Reading a run from the journal. */
import { didYouMean } from "../../../plumbing/base/did-you-mean.ts";
import { damaged } from "../../../plumbing/base/failure.ts";
import type { Refusal } from "../../../plumbing/base/refusal.ts";
import { decode } from "../../../plumbing/base/text.ts";
import type { Contract } from "../../../plumbing/contract/contract.ts";
import { inspect, replay, streamsIn } from "../../../plumbing/journal/projection.ts";
import { readChain, spanOf } from "../../../plumbing/journal/read.ts";
import { State } from "../../../plumbing/journal/state.ts";
import type { NewEvent } from "../../../plumbing/journal/stream.ts";
import { staleRows } from "../../../plumbing/maintenance/audit.ts";
import { processesIn, type ProcessRecord } from "../../../plumbing/sandbox/process/events.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { commandOf, type RunEvent } from "./events.ts";
import { commandLine, findRunStore, type RunPlace } from "./location.ts";
import { RUNS, streamOf } from "./reduce.ts";
import { refuse } from "./refusals.ts";
import { RunState, type Setup } from "./state.ts";

/** On whose behalf a process ran. */
export interface ProcessOwner {
  readonly run: string;
  readonly generation: number;
  readonly task: string | null;
  /** Of the task, counted from 1. */
  readonly attempt?: number;
}

/** A run as its events tell it, each checked against its hash and its place in the chain. */
export interface History {
  readonly run: RunState;
  readonly contract: Contract;
  readonly processes: readonly (ProcessRecord & { readonly owner: ProcessOwner })[];
}

/** The cached state, for a caller that has just written it or does not act on it. */
export function readState<Result>(store: Store, runId: string, select: (run: RunState) => Result): Result {
  return inspect(store, streamOf(runId), (state) => select(new RunState(state)));
}

export function runIdsIn(store: Store): string[] {
  return streamsIn(store, RUNS).map(({ name }) => name.slice(RUNS.name.length));
}

function requireSameAsCache(store: Store, runId: string, replayed: State): void {
  const [stale] = staleRows(store, streamOf(runId), replayed);
  if (stale) throw damaged(`the cached state "${stale}" of run ${runId} differs from its events.`);
}

/** The state that the run's own events add up to. Once this has returned, the cached state can be trusted too. */
export function replayRun(store: Store, runId: string): RunState {
  return store.db.read(() => {
    const state = replay(store, streamOf(runId));
    requireSameAsCache(store, runId, state);
    return new RunState(state);
  });
}

function noRun(store: Store | undefined, runId: string): Refusal {
  const list = store ? commandLine(store, "list") : "gil run list";
  return refuse(
    "no-run",
    `There is no run "${runId}" in this store.${didYouMean(runId, store ? runIdsIn(store) : [])}`,
    `If it was started with --state-dir, give that again. List the runs with: ${list}`,
  );
}

/** The store that holds a run. */
export function storeHolding(place: RunPlace, runId: string): Store {
  using onFailure = new DisposableStack();
  const store = onFailure.use(findRunStore(place));
  if (!store || !replayRun(store, runId).exists) throw noRun(store, runId);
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
    const isOpen = readState(store, runId, ({ progress }) => progress.execution === "running");
    const events = [...readChain(store, first, isOpen ? Infinity : last)];

    const state = new State();
    let isPastCommand = false;
    for (const event of events.filter((each) => each.stream === stream.name)) {
      const command = commandOf(event as NewEvent as RunEvent);
      if (isPastCommand && command !== undefined) break;
      isPastCommand ||= commandId !== undefined && command?.id === commandId;
      stream.reduce(state, event as NewEvent as RunEvent, event.at);
    }
    if (commandId === undefined) requireSameAsCache(store, runId, state);

    const run = new RunState(state);
    const processes = processesIn(events).filter((process): process is History["processes"][number] => {
      const owner = process.owner as ProcessOwner | undefined;
      return owner?.run === runId && owner.generation <= run.progress.generation;
    });
    return { run, contract: contractOf(store, run.setup), processes };
  });
}
