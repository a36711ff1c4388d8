import type { RestorePoint } from "../../../../plumbing/restore/return-to.ts";
import type { Answer } from "../../../view/proposal.ts";
import type { ExperimentEvent } from "../state/events.ts";
import { ANSWER_FORM } from "../state/grammar.ts";
import type { Journey, Move } from "../state/journey.ts";
import { adopt, completeAdoption } from "./adopt.ts";
import { proposeAmendment } from "./amend.ts";
import { agreeTerms, recordAnswer, requestApproval, requirePending } from "./approval.ts";
import { closeChain, closeCycle } from "./close-cycle.ts";
import { closeStep } from "./close-step.ts";
import { outOfOrder } from "./guidance.ts";
import { MoveDraft, Need } from "./move-draft.ts";
import { routeClose, routeOpen } from "./one-node.ts";
import { openChain, openCycle, openStep, startProject } from "./open.ts";
import { revisit } from "./revisit.ts";
import { type Act, route } from "./route.ts";
import { DependenciesChanged, describeDependencies } from "./success.ts";
import { ReportFields } from "./validate.ts";

export interface Decided {
  readonly events: readonly ExperimentEvent[];
  /** As it is after them. */
  readonly baseline: RestorePoint;
}

export type Decision = Decided | { readonly need: Need };

/** Pure: gives a move's events, or what must be found out first, or throws a refusal. `known` answers earlier needs. */
export function decide(journey: Journey, move: Move, known: ReadonlyMap<string, unknown>): Decision {
  try {
    const draft = attempt(new MoveDraft(journey, known), move);
    return { events: draft.events, baseline: draft.footing.baseline };
  } catch (thrown) {
    if (thrown instanceof Need) return { need: thrown };
    throw thrown;
  }
}

function attempt(draft: MoveDraft, move: Move): MoveDraft {
  try {
    play(draft, move);
    return draft;
  } catch (thrown) {
    if (!(thrown instanceof DependenciesChanged)) throw thrown;
    const held = draft.afresh();
    const original = held.project.pending?.effect.kind === "dependencies" ? held.project.pending.effect.move : move;
    requestApproval(held, { kind: "dependencies", digest: thrown.digest, move: original }, {
      heading: "The agent reports a success, which counts only if you accept this:",
      statement: describeDependencies(thrown),
    });
    return held;
  }
}

function play(draft: MoveDraft, move: Move): void {
  switch (move.kind) {
    case "start":
      if (draft.isStarted) throw outOfOrder(draft, "This project has already been started.");
      startProject(draft, move.unattended);
      return openChain(draft);
    case "next":
      return next(draft, new ReportFields(move.report));
    case "open":
      return perform(draft, routeOpen(draft, move.node, new ReportFields(move.report)));
    case "close":
      return perform(draft, routeClose(draft, move.onlyCycle ?? false, new ReportFields(move.report)));
    case "amend":
      return proposeAmendment(draft, new ReportFields(move.report));
    case "adopt":
      return adopt(draft, move.reason, move.paths);
    case "answer":
      return answer(draft, move.answer);
    case "revisit":
      return revisit(draft);
  }
}

function next(draft: MoveDraft, unread: ReportFields): void {
  if (unread.has("approved")) {
    requirePending(draft);
    const { approved } = unread.take(ANSWER_FORM);
    const { note } = unread.takeNote();
    unread.finish("gil next", "while a proposal waits, gil next takes only approved and note");
    return answer(draft, { approved: approved === "yes", channel: "relayed", comment: note });
  }
  if (unread.has("amend")) {
    unread.rename("amend", "reason");
    return proposeAmendment(draft, unread);
  }
  for (const act of route(draft, unread)) perform(draft, act);
}

function perform(draft: MoveDraft, act: Act): void {
  switch (act.do) {
    case "open-chain":
      return openChain(draft);
    case "open-cycle":
      return openCycle(draft, act.kind);
    case "open-step":
      return openStep(draft, act.kind, act.will);
    case "close-step":
      return closeStep(draft, act.report);
    case "close-cycle":
      return closeCycle(draft, act.report);
    case "close-chain":
      return closeChain(draft, act.report);
  }
}

function answer(draft: MoveDraft, given: Answer): void {
  const approved = recordAnswer(draft, given);
  if (!approved) return;
  const { effect, proposal } = approved;
  if (effect.kind === "adoption") return completeAdoption(draft, effect.adoption, proposal.statement, given.channel);
  if (effect.kind !== "dependencies") return agreeTerms(draft, approved);
  draft.emit("dependencies.accepted", { digest: effect.digest });
  play(draft, effect.move);
}
