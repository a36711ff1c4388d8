import type { CycleRef, ExperimentState, Pending, Step, StepRef } from "./experiment-state.ts";
import {
  ACTION,
  type CycleKind,
  type Predecessor,
  type StepKind,
  stepsAfter,
  TARGET_CYCLE,
  TARGET_NODE,
} from "./grammar.ts";

/** Where the protocol stands, which is all that decides what may happen next. */
export type Position =
  | { readonly at: "unstarted" }
  | { readonly at: "waiting"; readonly pending: Pending }
  | { readonly at: "step-open"; readonly cycle: CycleKind; readonly step: Step }
  | {
    readonly at: "between-steps";
    readonly cycle: CycleKind;
    readonly after: Predecessor;
    readonly legal: readonly StepKind[];
  }
  | { readonly at: "revisit-declared"; readonly from: CycleRef | StepRef; readonly target: CycleRef | StepRef }
  | { readonly at: "cycle-closable" }
  | { readonly at: "between-cycles"; readonly revisited: string | null }
  | { readonly at: "chain-closable" }
  | { readonly at: "between-chains" };

function predecessorOf(step: Step | undefined): Predecessor {
  if (step?.kind === "synthesis") return step.approval?.approved ? "approved synthesis" : "rejected synthesis";
  return step?.kind ?? "entry";
}

export function positionOf(state: ExperimentState): Position {
  if (!state.isStarted) return { at: "unstarted" };
  const { project: { pending, revisited }, chain, cycle, step } = state;
  if (pending) return { at: "waiting", pending };
  if (chain.report) return { at: "between-chains" };

  if (cycle.closed) {
    const { report } = cycle.closed;
    if (report[ACTION] === "close_chain") return { at: "chain-closable" };
    if (report[ACTION] !== "revisit" || revisited) {
      return { at: "between-cycles", revisited: revisited?.target ?? null };
    }
    return { at: "revisit-declared", from: cycle.ref, target: report[TARGET_CYCLE] as CycleRef };
  }

  if (step && !step.closed) return { at: "step-open", cycle: cycle.kind, step };
  if (revisited || step?.kind !== "outcome") {
    const after = revisited ? "revisit" : predecessorOf(step);
    return { at: "between-steps", cycle: cycle.kind, after, legal: stepsAfter(cycle.kind, after) };
  }
  const { report } = step.closed!;
  if (report[ACTION] !== "revisit") return { at: "cycle-closable" };
  return { at: "revisit-declared", from: step.ref, target: report[TARGET_NODE] as StepRef };
}

export function isVerifying(position: Position): boolean {
  return position.at === "step-open" && position.step.kind === "verify";
}
