import type { Store } from "../../../plumbing/store/store.ts";
import type { Snapshot } from "../../../plumbing/worktree/scan.ts";
import type { Due } from "../../view/moved.ts";
import type { Status } from "../../view/status.ts";
import { formAt } from "./forms.ts";
import { guidanceFor } from "./guidance.ts";
import type { Journey } from "./model.ts";
import { positionOf } from "./position.ts";
import { statusFrom } from "./status.ts";

export function dueIn(journey: Journey): Due {
  const { advice, next } = guidanceFor(journey);
  return { advice, next, form: formAt(positionOf(journey), journey) };
}

export function statusAndDue(store: Store, journey: Journey, scan: Snapshot): Status & Due {
  return { ...statusFrom(store, journey, scan), form: dueIn(journey).form };
}
