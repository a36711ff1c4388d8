/** Memory is a stream of its own: it can begin before any experiment, and never makes a move in progress stale. */
import { inspect } from "../../../../plumbing/journal/projection.ts";
import type { State } from "../../../../plumbing/journal/state.ts";
import type { EventOf, Stream } from "../../../../plumbing/journal/stream.ts";
import type { Store } from "../../../../plumbing/store/store.ts";

export interface Memory {
  readonly ref: string;
  readonly text: string;
  readonly when: string | null;
  readonly retired: boolean;
}

export type MemoryEvent = EventOf<{
  "memory.kept": Omit<Memory, "retired">;
  "memory.retired": Pick<Memory, "ref">;
}>;

export class Memories {
  constructor(private readonly state: State) {}

  /** How many there have ever been, which is also the number of the newest. */
  get count(): number {
    return this.state.get("count") ?? 0;
  }

  get inForce(): Memory[] {
    return this.state.get("inForce") ?? [];
  }

  at(ref: string): Memory | undefined {
    return this.state.get(ref);
  }
}

export const MEMORY: Stream<MemoryEvent> = {
  name: "memory",
  version: 1,
  classes: { "memory.kept": "claim", "memory.retired": "claim" },
  reduce(state: State, { type, data }: MemoryEvent): void {
    const memories = new Memories(state);
    const others = memories.inForce.filter(({ ref }) => ref !== data.ref);
    const memory = { ...memories.at(data.ref), ...data, retired: type === "memory.retired" };
    if (!memory.retired) state.set("count", memories.count + 1);
    state.set("inForce", memory.retired ? others : [...others, memory]);
    state.set(data.ref, memory);
  },
};

export function readMemories<Result>(store: Store | undefined, read: (memories: Memories) => Result): Result {
  return inspect(store, MEMORY, (state) => read(new Memories(state)));
}
