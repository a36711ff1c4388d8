import { append, headMoved } from "../../../plumbing/journal/append.ts";
import { chooseConfinement } from "../../../plumbing/sandbox/events.ts";
import { projectPath } from "../../../plumbing/store/project-path.ts";
import { ensureStore, findStore, type Place, type Store } from "../../../plumbing/store/store.ts";
import { type Returned, returnTo } from "../../../plumbing/worktree/return-to.ts";
import { withWorktree } from "../../../plumbing/worktree/worktree.ts";
import type { Moved } from "../../view/moved.ts";
import { decide, type Decision } from "./decide.ts";
import type { Need } from "./deliberation.ts";
import { formAt } from "./forms.ts";
import { lookAt } from "./look.ts";
import type { Move } from "./model.ts";
import { narrate } from "./narrate.ts";
import { observerFor } from "./observer.ts";
import { positionOf } from "./position.ts";
import { EXPERIMENT } from "./reduce.ts";
import { statusOf } from "./status.ts";

export interface MoveOptions {
  /** Run checks without a sandbox from now on. */
  readonly unconfined?: boolean;
  /** Ends a running check, and the move with it. */
  readonly signal?: AbortSignal;
}

/** Makes a move: decides, finds out what the decision needs with no lock held, and commits if nobody moved meanwhile. */
export async function makeMove(place: Place, asked: Move, options: MoveOptions = {}): Promise<Moved> {
  using resources = new DisposableStack();
  let store = resources.use(findStore(place));
  const move = store && asked.kind === "adopt"
    ? { ...asked, paths: asked.paths.map((path) => projectPath(store!, path)) }
    : asked;
  const known = new Map<string, unknown>();
  const head = lookAt(store, (_journey, head) => head);
  const deliberate = (): Decision =>
    lookAt(store, (journey, present) => {
      // A Report is written for the position at which it was sent, and must not be read at another.
      if (present !== head) throw headMoved();
      return decide(journey, move, known);
    });

  // A Report that is refused on its face must not even create a store.
  let decision = deliberate();
  store ??= resources.use(ensureStore(place));
  if (options.unconfined) chooseConfinement(store, false);

  const observe = observerFor(store, options.signal);
  while ("need" in decision) {
    known.set(decision.need.key, await observe(decision.need));
    // A check that was cut short is no result, and must not close a Verify as if it had failed.
    options.signal?.throwIfAborted();
    decision = deliberate();
  }

  const restored = await commit(store, decision, head);
  const form = lookAt(store, (journey) => formAt(positionOf(journey), journey));
  const happened = narrate(decision.events, restored);
  return { ...await statusOf(store), happened, restored, form };
}

async function commit(
  store: Store,
  decision: Exclude<Decision, { need: Need }>,
  head: number,
): Promise<Returned | null> {
  const alongside = (): void => void append(store, EXPERIMENT, decision.events, head);
  const target = decision.returnTo;
  if (target) {
    return await withWorktree(
      store,
      (scan) => returnTo(store, scan, target, { reason: "before a revisit", alongside }),
    );
  }
  alongside();
  return null;
}
