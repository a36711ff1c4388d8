/** `gil open` and `gil close`, which each open or close a single Chain, Cycle or Step. */
import { didYouMean } from "../../../../plumbing/base/did-you-mean.ts";
import { refusal } from "../../../../plumbing/base/refusal.ts";
import type { ExperimentState } from "../state/experiment-state.ts";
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
import { type Position, positionOf } from "../state/position.ts";
import { refuse } from "../state/refusals.ts";
import { outOfOrder, requireUnblocked } from "./guidance.ts";
import type { ReportFields } from "./report-fields.ts";
import { hasGoal, noGoal, type Operation } from "./route-next.ts";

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
export function routeOpen(state: ExperimentState, typed: string | undefined, fields: ReportFields): Operation {
  const position = positionOf(state);
  const legal = openableAt(position);
  const kind = typed?.toLowerCase() ?? (legal.length === 1 ? legal[0] : undefined);
  if (kind && !NODE_KINDS.includes(kind)) {
    throw refusal(
      "usage",
      `There is no kind of node called "${typed}".${didYouMean(kind, NODE_KINDS)}`,
      "See: gil open --help",
    );
  }
  requireUnblocked(state);
  if (!kind || !legal.includes(kind)) {
    if (kind === "experiment" && !hasGoal(state)) throw noGoal();
    const choices = legal.map((each) => `gil open ${each}`).join(" or ");
    throw outOfOrder(state, legal.length > 0 ? `What can open now is: ${choices}.` : "Nothing can open now.");
  }

  if (position.at !== "between-steps") {
    fields.finish("gil open --help");
    return kind === "chain" ? { do: "open-chain" } : { do: "open-cycle", kind: kind as CycleKind };
  }
  if (kind === "verify" && fields.isEmpty) {
    throw refuse(
      "no-will",
      "Verify opens with a Will: next_action and done_when.",
      "For the form, run: gil open --help",
    );
  }
  const will = fields.isEmpty ? undefined : { ...fields.take(willFormFor(kind as StepKind)), ...fields.takeNote() };
  fields.finish("gil open --help");
  return { do: "open-step", kind: kind as StepKind, will };
}

export function closableAt(
  position: Position,
): { operation: "close-step" | "close-cycle" | "close-chain"; form: Form } | undefined {
  if (position.at === "step-open") {
    return { operation: "close-step", form: stepForm(position.cycle, position.step.kind) };
  }
  if (position.at === "cycle-closable") return { operation: "close-cycle", form: CYCLE_FORM };
  if (position.at === "chain-closable") return { operation: "close-chain", form: CHAIN_FORM };
}

/** The act for `gil close`: the open Step, or else the Cycle or Chain that is ready. */
export function routeClose(state: ExperimentState, onlyCycle: boolean, fields: ReportFields): Operation {
  requireUnblocked(state);
  const closable = closableAt(positionOf(state));
  if (!closable) throw outOfOrder(state, "Nothing is ready to close.");
  if (onlyCycle && closable.operation !== "close-cycle") {
    throw outOfOrder(state, "A Cycle closes only right after its Outcome has.");
  }
  fields.rename("reason", REASON);
  const report = { ...fields.take(closable.form), ...fields.takeNote() };
  fields.finish("gil close --help");
  return { do: closable.operation, report };
}
