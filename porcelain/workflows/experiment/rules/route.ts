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
} from "../state/grammar.ts";
import type { Journey } from "../state/journey.ts";
import { type Position, positionOf } from "../state/position.ts";
import { refuse } from "../state/refusals.ts";
import { outOfOrder, requireUnblocked } from "./guidance.ts";
import { badField, type ReportFields } from "./validate.ts";

/** One node opened or closed. `gil open` and `gil close` make one of these, and `gil next` makes several. */
export type Act =
  | { readonly do: "open-chain" }
  | { readonly do: "open-cycle"; readonly kind: CycleKind }
  | { readonly do: "open-step"; readonly kind: StepKind; readonly will?: Report }
  | { readonly do: "close-step" | "close-cycle" | "close-chain"; readonly report: Report };

const VERIFY_OPENS = "Verify has to open first, so that you can change the files";
const REVISIT_DECLARED = "a revisit to a Step keeps the Cycle open, and gil revisit comes first";
const CYCLE_CLOSES = "gil next stops when a Cycle closes";
const CHAIN_CLOSES = "gil next stops when a Chain closes";

/** The forms that one Report can hold from a Step onwards, taking the last of any two ways. */
export function formsFrom(cycle: CycleKind, step: StepKind, isOpen: boolean): Form[] {
  if (step === "verify" && !isOpen) return [willFormFor(step)];
  const form = stepForm(cycle, step);
  if (form.stop) return [form];
  return [form, ...(step === "outcome" ? [CYCLE_FORM] : formsFrom(cycle, stepsAfter(cycle, step).at(-1)!, false))];
}

export function hasGoal(journey: Journey): boolean {
  return journey.isStarted && journey.chain.goal !== null && journey.chain.report === null;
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

  constructor(private readonly unread: ReportFields) {}

  from(position: Position): void {
    switch (position.at) {
      case "unstarted":
      case "between-chains":
        if (this.#wants("interview")) this.#enter({ do: "open-chain" }, "interview");
        return;
      case "between-cycles":
        return this.#openCycle();
      case "between-steps":
        return this.#commitMove(position.cycle, position.legal);
      case "step-open":
        return this.#closeOpen(position.cycle, position.step.kind);
      case "cycle-closable":
        return this.#closeCycle();
      case "chain-closable":
        this.acts.push({ do: "close-chain", report: this.unread.take(CHAIN_FORM) });
        this.stop = CHAIN_CLOSES;
    }
  }

  #wants(cycle: CycleKind): boolean {
    return this.unread.hasAnyOf(stepForm(cycle, stepsAfter(cycle, "entry")[0]), "required");
  }

  #openCycle(): void {
    const [kind, other] = (["experiment", "interview"] as const).filter((cycle) => this.#wants(cycle));
    if (other) throw mixedWays("problem for an Experiment, or question for an Interview");
    if (kind) this.#enter({ do: "open-cycle", kind }, kind);
  }

  #enter(opening: Act, cycle: CycleKind): void {
    this.acts.push(opening);
    this.#commitMove(cycle, stepsAfter(cycle, "entry"));
  }

  /** A Report that is wholly meant for somewhere else is out of order, rather than lacking this Step's fields. */
  #closeOpen(cycle: CycleKind, step: StepKind): void {
    const isForHere = formsFrom(cycle, step, true).some((form) => this.unread.hasAnyOf(form));
    if (isForHere || !this.unread.isOnlyMisplaced) this.#close(cycle, step);
  }

  #commitMove(cycle: CycleKind, legal: readonly StepKind[]): void {
    const step = this.#choose(cycle, legal);
    if (!step) return;
    // An Experiment's Will is for Verify. An Interview's is for the first Step that the Report opens.
    const hasWill = step === "verify" || (cycle === "interview" && this.unread.hasAnyOf(WILL_FORM));
    this.acts.push({ do: "open-step", kind: step, will: hasWill ? this.unread.take(willFormFor(step)) : undefined });
    if (step === "verify") this.stop = VERIFY_OPENS;
    else this.#close(cycle, step);
  }

  #close(cycle: CycleKind, step: StepKind): void {
    if (step === "outcome") return this.#conclude(cycle);
    const form = stepForm(cycle, step);
    this.acts.push({ do: "close-step", report: this.unread.take(form) });
    if (form.stop) this.stop = form.stop;
    else this.#commitMove(cycle, stepsAfter(cycle, step));
  }

  #closeCycle(): void {
    this.acts.push({ do: "close-cycle", report: this.unread.take(CYCLE_FORM) });
    this.stop = CYCLE_CLOSES;
  }

  #conclude(cycle: CycleKind): void {
    const isStepRevisit = this.unread.has(TARGET_NODE);
    const closesCycle = !isStepRevisit && this.unread.hasAnyOf(CYCLE_FORM, "required");
    // The Outcome and the Cycle Report each have an action, and only the value tells whose it is.
    const leaving = closesCycle && this.unread.peek(ACTION) !== "close_cycle" ? [ACTION] : [];
    this.acts.push({ do: "close-step", report: this.unread.take(stepForm(cycle, "outcome"), leaving) });
    if (closesCycle) this.#closeCycle();
    else if (isStepRevisit) this.stop = REVISIT_DECLARED;
  }

  #choose(cycle: CycleKind, legal: readonly StepKind[]): StepKind | undefined {
    const ways = legal.filter((step) => formsFrom(cycle, step, false).some((form) => this.unread.hasAnyOf(form)));
    if (ways.length < 2) return ways[0];
    // Another question can lead on to the Synthesis in one Report. Another hypothesis cannot lead to a verdict.
    if (cycle === "interview") return this.unread.hasAnyOf(stepForm(cycle, "question")) ? "question" : "synthesis";
    throw mixedWays("hypothesis to try again, or verdict to conclude");
  }
}

function mixedWays(choice: string): Error {
  return badField(`It mixes two ways. Give ${choice}, but not the fields of both.`);
}

/** The acts for `gil next`, with every field validated before any of them is tried. */
export function route(journey: Journey, unread: ReportFields): Act[] {
  requireUnblocked(journey);
  if (unread.has("problem") && !hasGoal(journey)) throw noGoal();
  if (unread.isEmpty) throw badField("It has no field with a value, and a note alone moves nothing.");
  unread.rename("reason", REASON);

  const router = new Router(unread);
  router.from(positionOf(journey));
  const note = unread.takeNote();
  if (router.acts.length === 0 && unread.isOnlyMisplaced) {
    throw outOfOrder(journey, `These fields are not what is due now: ${unread.leftover.join(", ")}.`);
  }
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
