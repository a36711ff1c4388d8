import { didYouMean } from "../../../../plumbing/base/did-you-mean.ts";
import { refusal } from "../../../../plumbing/base/refusal.ts";
import {
  CHAIN_FORM,
  CYCLE_FORM,
  type CycleKind,
  type Form,
  REASON,
  STEP_FORMS,
  stepForm,
  type StepKind,
  willFormFor,
} from "../state/grammar.ts";
import type { Journey } from "../state/journey.ts";
import { type Position, positionOf } from "../state/position.ts";
import { refuse } from "../state/refusals.ts";
import { outOfOrder, requireUnblocked } from "./guidance.ts";
import { type Act, hasGoal, noGoal } from "./route.ts";
import type { ReportFields } from "./validate.ts";

const NODE_KINDS = [
  "chain",
  ...Object.keys(STEP_FORMS),
  ...Object.values(STEP_FORMS).flatMap((steps) => Object.keys(steps)),
];

export function openableAt(position: Position): readonly string[] {
  if (position.at === "between-steps") return position.legal;
  if (position.at === "between-cycles") return ["experiment", "interview"];
  return position.at === "between-chains" ? ["chain"] : [];
}

/** The act for `gil open`. The kind may be left out where only one is legal. */
export function routeOpen(journey: Journey, typed: string | undefined, unread: ReportFields): Act {
  const position = positionOf(journey);
  const legal = openableAt(position);
  const kind = typed?.toLowerCase() ?? (legal.length === 1 ? legal[0] : undefined);
  if (kind && !NODE_KINDS.includes(kind)) {
    throw refusal(
      "usage",
      `There is no kind of node called "${typed}".${didYouMean(kind, NODE_KINDS)}`,
      "See: gil open --help",
    );
  }
  requireUnblocked(journey);
  if (!kind || !legal.includes(kind)) {
    if (kind === "experiment" && !hasGoal(journey)) throw noGoal();
    const choices = legal.map((each) => `gil open ${each}`).join(" or ");
    throw outOfOrder(journey, legal.length > 0 ? `What can open now is: ${choices}.` : "Nothing can open now.");
  }

  if (position.at !== "between-steps") {
    unread.finish("gil open --help");
    return kind === "chain" ? { do: "open-chain" } : { do: "open-cycle", kind: kind as CycleKind };
  }
  if (kind === "verify" && unread.isEmpty) {
    throw refuse(
      "no-will",
      "Verify opens with a Will: next_action and done_when.",
      "For the form, run: gil open --help",
    );
  }
  const will = unread.isEmpty ? undefined : { ...unread.take(willFormFor(kind as StepKind)), ...unread.takeNote() };
  unread.finish("gil open --help");
  return { do: "open-step", kind: kind as StepKind, will };
}

export function closableAt(
  position: Position,
): { act: "close-step" | "close-cycle" | "close-chain"; form: Form } | undefined {
  if (position.at === "step-open") return { act: "close-step", form: stepForm(position.cycle, position.step.kind) };
  if (position.at === "cycle-closable") return { act: "close-cycle", form: CYCLE_FORM };
  if (position.at === "chain-closable") return { act: "close-chain", form: CHAIN_FORM };
}

/** The act for `gil close`: the open Step, or else the Cycle or Chain that is ready. */
export function routeClose(journey: Journey, onlyCycle: boolean, unread: ReportFields): Act {
  requireUnblocked(journey);
  const closable = closableAt(positionOf(journey));
  if (!closable) throw outOfOrder(journey, "Nothing is ready to close.");
  if (onlyCycle && closable.act !== "close-cycle") {
    throw outOfOrder(journey, "A Cycle closes only right after its Outcome has.");
  }
  unread.rename("reason", REASON);
  const report = { ...unread.take(closable.form), ...unread.takeNote() };
  unread.finish("gil close --help");
  return { do: closable.act, report };
}
