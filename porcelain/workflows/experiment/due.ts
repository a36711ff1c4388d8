import type { Due } from "../../view/moved.ts";
import { formAt } from "./forms.ts";
import { guidanceFor } from "./guidance.ts";
import type { Journey } from "./model.ts";
import { positionOf } from "./position.ts";

export function dueIn(journey: Journey): Due {
  const { advice, next } = guidanceFor(journey);
  return { advice, next, form: formAt(positionOf(journey), journey) };
}
