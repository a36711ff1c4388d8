import { inspect } from "../../../../plumbing/journal/projection.ts";
import { findStore, type Place, type Store } from "../../../../plumbing/store/store.ts";
import { Journey } from "./journey.ts";
import { EXPERIMENT } from "./reduce.ts";

/** Looks at the journey as of one moment. */
export function lookAt<Result>(store: Store | undefined, look: (journey: Journey, head: number) => Result): Result {
  return inspect(store, EXPERIMENT, (state, head) => look(new Journey(state), head));
}

export function lookFrom<Result>(place: Place, look: (journey: Journey) => Result): Result {
  using store = findStore(place);
  return lookAt(store, look);
}
