import {
  ACTION,
  CHAIN_FORM,
  CYCLE_FORM,
  type CycleKind,
  type Form,
  REASON,
  type Report,
  stepForm,
  type StepKind,
  stepsAfter,
  TARGET_NODE,
  WILL_FORM,
  willFormFor,
} from "./grammar.ts";
import { outOfOrder } from "./guidance.ts";
import type { Journey } from "./model.ts";
import { positionOf } from "./position.ts";
import { refuse } from "./refusals.ts";
import { badField, type Unread } from "./validate.ts";

/** One node opened or closed. `gil open` and `gil close` make one of these, and `gil next` makes several. */
export type Act =
  | { readonly do: "open-chain" }
  | { readonly do: "open-cycle"; readonly kind: CycleKind }
  | { readonly do: "open-step"; readonly kind: StepKind; readonly will?: Report }
  | { readonly do: "close-step" | "close-cycle" | "close-chain"; readonly report: Report };

const VERIFY_OPENS = "Verify has to open first, so that you can change the files";
const REVISIT_DECLARED = "a revisit to a Step keeps the Cycle open, and gil revisit comes first";
const CYCLE_CLOSES = "gil next stops when a Cycle closes";

/** The forms that one Report can hold from a Step onwards, taking the last of any two ways. */
export function formsFrom(cycle: CycleKind, step: StepKind, isOpen: boolean): Form[] {
  if (step === "verify" && !isOpen) return [willFormFor(step)];
  const form = stepForm(cycle, step);
  if (form.stop) return [form];
  return [form, ...(step === "outcome" ? [CYCLE_FORM] : formsFrom(cycle, stepsAfter(cycle, step).at(-1)!, false))];
}

export function noGoal(): Error {
  return refuse(
    "no-goal",
    "No Experiment can open before the person has approved a goal.",
    "Ask them what they want, and report it as an Interview. For the form, run: gil next",
  );
}

/** Works out from a Report's fields which nodes it opens and closes. */
class Router {
  readonly acts: Act[] = [];
  stop?: string;

  constructor(private readonly unread: Unread) {}

  wants(cycle: CycleKind): boolean {
    const forms = formsFrom(cycle, stepsAfter(cycle, "entry")[0], false).filter((form) =>
      form.fields.next_action === undefined
    );
    return forms.some((form) => this.unread.hasAnyOf(form, "required"));
  }

  enter(cycle: CycleKind): void {
    this.goOn(cycle, stepsAfter(cycle, "entry"));
  }

  goOn(cycle: CycleKind, legal: readonly StepKind[]): void {
    const step = this.#choose(cycle, legal);
    if (!step) return;
    // An Experiment's Will is for Verify. An Interview's is for the first Step that the Report opens.
    const hasWill = step === "verify" || (cycle === "interview" && this.unread.hasAnyOf(WILL_FORM));
    this.acts.push({ do: "open-step", kind: step, will: hasWill ? this.unread.take(willFormFor(step)) : undefined });
    if (step === "verify") this.stop = VERIFY_OPENS;
    else this.close(cycle, step);
  }

  close(cycle: CycleKind, step: StepKind): void {
    if (step === "outcome") return this.#conclude(cycle);
    const form = stepForm(cycle, step);
    this.acts.push({ do: "close-step", report: this.unread.take(form) });
    if (form.stop) this.stop = form.stop;
    else this.goOn(cycle, stepsAfter(cycle, step));
  }

  closeCycle(): void {
    this.acts.push({ do: "close-cycle", report: this.unread.take(CYCLE_FORM) });
    this.stop = CYCLE_CLOSES;
  }

  #conclude(cycle: CycleKind): void {
    const isStepRevisit = this.unread.has(TARGET_NODE);
    const closesCycle = !isStepRevisit && this.unread.hasAnyOf(CYCLE_FORM, "required");
    // The Outcome and the Cycle Report each have an action, and only the value tells whose it is.
    const leaving = closesCycle && this.unread.peek(ACTION) !== "close_cycle" ? [ACTION] : [];
    this.acts.push({ do: "close-step", report: this.unread.take(stepForm(cycle, "outcome"), leaving) });
    if (closesCycle) this.closeCycle();
    else if (isStepRevisit) this.stop = REVISIT_DECLARED;
  }

  #choose(cycle: CycleKind, legal: readonly StepKind[]): StepKind | undefined {
    const ways = legal.filter((step) => formsFrom(cycle, step, false).some((form) => this.unread.hasAnyOf(form)));
    if (ways.length < 2) return ways[0];
    // Another question can lead on to the Synthesis in one Report. Another hypothesis cannot lead to a verdict.
    if (cycle === "interview") return this.unread.hasAnyOf(stepForm(cycle, "question")) ? "question" : "synthesis";
    throw badField(
      "It mixes two ways. Give hypothesis to try again, or verdict to conclude, but not the fields of both.",
    );
  }
}

/** The acts for `gil next`, with every field validated before any of them is tried. */
export function route(journey: Journey, unread: Unread): Act[] {
  unread.rename("reason", REASON);
  const position = positionOf(journey);
  const router = new Router(unread);

  if (position.at === "step-open") {
    const isForHere = formsFrom(position.cycle, position.step.kind, true).some((form) => unread.hasAnyOf(form));
    if (isForHere || !unread.isOnlyMisplaced) router.close(position.cycle, position.step.kind);
  } else if (position.at === "between-steps") {
    if (!journey.chain.goal && unread.has("problem")) throw noGoal();
    router.goOn(position.cycle, position.legal);
  } else if (position.at === "cycle-closable") router.closeCycle();
  else if (position.at === "chain-closable") router.acts.push({ do: "close-chain", report: unread.take(CHAIN_FORM) });
  else if (position.at === "between-cycles") {
    const [kind, other] = (["experiment", "interview"] as const).filter((cycle) => router.wants(cycle));
    if (other) {
      throw badField(
        "It mixes two ways. Give problem for an Experiment, or question for an Interview, but not the fields of both.",
      );
    }
    if (kind) router.acts.push({ do: "open-cycle", kind });
    if (kind) router.enter(kind);
  } else if (position.at === "unstarted" || position.at === "between-chains") {
    if (unread.has("problem")) throw noGoal();
    if (router.wants("interview")) router.acts.push({ do: "open-chain" });
    router.enter("interview");
  } else throw outOfOrder(journey, "");

  if (router.acts.length === 0 && unread.isOnlyMisplaced) {
    throw outOfOrder(
      journey,
      `These fields are for another point in the protocol: ${unread.leftover.join(", ") || "note"}.`,
    );
  }
  const note = unread.takeNote();
  unread.finish("gil next", router.stop);
  return withNote(router.acts, note);
}

/** A note goes with the last node that the Report closes, or else with its Will. */
function withNote(acts: readonly Act[], note: Report): Act[] {
  const closing = acts.findLast((act) => "report" in act);
  return acts.map((act) => {
    if ("report" in act) return act === closing ? { ...act, report: { ...act.report, ...note } } : act;
    return !closing && act.do === "open-step" && act.will ? { ...act, will: { ...act.will, ...note } } : act;
  });
}
