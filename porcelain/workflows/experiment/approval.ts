import { refusal } from "../../../plumbing/cli/refusal.ts";
import { itemsOf } from "../../../plumbing/contract/report.ts";
import { digestOf } from "../../../plumbing/store/digest.ts";
import type { Answer, Proposal } from "../../approval/proposal.ts";
import type { Deliberation } from "./deliberation.ts";
import type { Report } from "./grammar.ts";
import type { Effect, Journey, Pending, Verdict } from "./model.ts";
import { refuse } from "./refusals.ts";
import { requireAcceptance } from "./success.ts";
import { checksIn, pinTests, union } from "./terms.ts";

export function requestApproval(
  draft: Deliberation,
  effect: Effect,
  proposal: Partial<Proposal> & Pick<Proposal, "heading" | "statement">,
  repin: Pending["repin"] = null,
): void {
  const whole = { checks: null, replacedChecks: [], mounts: [], env: [], protect: [], unprotect: [], ...proposal };
  if (whole.mounts.length > 0) draft.ask("mountable", { mounts: whole.mounts });
  const adopted = effect.kind === "adoption" ? effect.adoption.after : null;
  draft.emit("approval.requested", { proposal: whole, effect, repin }, [repin?.from, repin?.to, adopted]);
}

export function grantsIn(report: Report): Pick<Proposal, "mounts" | "env" | "unprotect"> {
  return { mounts: itemsOf(report.mounts), env: itemsOf(report.env), unprotect: itemsOf(report.unprotect) };
}

export function proposeSynthesis(draft: Deliberation, report: Report): void {
  const checks = checksIn(report);
  requestApproval(draft, { kind: "synthesis", step: draft.step!.ref }, {
    heading: report.chain_verdict
      ? `The agent proposes to end this work as a ${report.chain_verdict}:`
      : "The agent understands your goal as:",
    statement: report.statement,
    ...(checks.length > 0 && { checks, replacedChecks: draft.chain.checks }),
    ...grantsIn(report),
    protect: itemsOf(report.protect),
  });
}

export function requirePending(journey: Journey): Pending {
  const pending = journey.isStarted ? journey.project.pending : null;
  if (pending) return pending;
  throw refuse("no-proposal", "Nothing is waiting for approval.", "See where things stand with: gil status");
}

/** Covers all that the person is shown, and the files that it would apply to. */
export function digestOfPending(journey: Journey): string {
  return digestOf({ pending: requirePending(journey), tree: journey.footing.baseline.tree });
}

/** Records the answer. Returns what was waiting, if it was approved. */
export function recordAnswer(
  draft: Deliberation,
  { approved, channel, comment, digest: seen }: Answer,
): Pending | undefined {
  const pending = requirePending(draft);
  const digest = digestOfPending(draft);
  if (approved && channel === "relayed" && !draft.project.unattended) {
    throw refusal(
      "needs-person",
      "Only the person can approve. An agent's word that they did is a claim, and the proposal is still waiting.",
      "Ask the person to run this in their own terminal: gil approve",
    );
  }
  if (approved && channel !== "relayed" && seen !== digest) {
    throw refuse(
      "stale-proposal",
      "The proposal changed after it was shown, so the answer was not taken.",
      "Look at it again with: gil approve",
    );
  }
  draft.emit(channel === "relayed" ? "approval.relayed" : "approval.answered", { digest, approved, channel });
  if (comment) draft.emit("approval.commented", { comment });
  return approved ? pending : undefined;
}

/** Puts an approved Synthesis or amendment into force. */
export function agreeTerms(draft: Deliberation, { proposal, effect, repin }: Pending): void {
  const { chain, footing } = draft;
  if (proposal.mounts.length + proposal.env.length + proposal.unprotect.length > 0) {
    const grants = { mounts: union(chain.grants.mounts, proposal.mounts), env: union(chain.grants.env, proposal.env) };
    draft.emit("sandbox.widened", { grants, unprotect: union(chain.unprotect, proposal.unprotect) });
  }
  const scope = effect.kind === "amendment" ? effect.scope : "chain";
  if (proposal.checks) draft.emit("checks.agreed", { scope, checks: proposal.checks });

  // In the middle of an Experiment the baseline holds the agent's own edits, which must not become the pins.
  const pinned = repin?.to ?? footing.pinned ?? draft.cycle.entryTree;
  if (scope === "chain" && !repin) pinTests(draft, proposal.protect);
  else if (pinned !== footing.pinned && (repin || proposal.checks)) {
    draft.emit("tests.pinned", { tree: pinned, protect: footing.protect }, [pinned]);
  }

  if (effect.kind !== "synthesis") return;
  const { closed, approval } = draft.stepAt(effect.step)!;
  const verdict = (closed!.report.chain_verdict as Verdict | undefined) ?? null;
  // Files may have been adopted while the proposal was waiting.
  if (verdict === "success") requireAcceptance(draft);
  draft.emit("goal.agreed", { statement: proposal.statement, channel: approval!.channel, verdict });
}
