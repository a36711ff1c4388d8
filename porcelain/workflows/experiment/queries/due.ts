import type { Snapshot } from "../../../../plumbing/scan/scan.ts";
import type { Store } from "../../../../plumbing/store/store.ts";
import type { Due } from "../../../view/moved.ts";
import type { Status } from "../../../view/status.ts";
import { guidanceFor } from "../rules/guidance.ts";
import type { Journey } from "../state/journey.ts";
import { positionOf } from "../state/position.ts";
import { formAt } from "./forms.ts";
import { statusFrom } from "./status.ts";

export function dueIn(journey: Journey): Due {
  const { advice, next } = guidanceFor(journey);
  return { advice, next, form: formAt(positionOf(journey), journey) };
}

export function statusAndDue(store: Store, journey: Journey, scan: Snapshot): Status & Due {
  return { ...statusFrom(store, journey, scan), form: dueIn(journey).form };
}
