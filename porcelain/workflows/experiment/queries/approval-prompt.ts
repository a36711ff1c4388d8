import { readableDiff } from "../../../../plumbing/patch/readable.ts";
import { withDiffs } from "../../../../plumbing/proof/doubt-diffs.ts";
import { renderDoubtsPrompt } from "../../../view/proof.ts";
import { openStore, type Place } from "../../../../plumbing/store/store.ts";
import { outcomeLine } from "../../../view/check-report.ts";
import { type ApprovalPrompt, EDITED_BEFORE } from "../../../view/proposal.ts";
import { FACT, quoted } from "../../../view/prose.ts";
import { digestOfPending, requirePending } from "../rules/approval.ts";
import type { ExperimentState } from "../state/experiment-state.ts";
import { readState } from "../state/read-state.ts";

/** Whether the work is finished cannot be judged from the agent's statement alone. */
function backgroundOf(state: ExperimentState): string[] {
  const { chain, step, cycle } = state;
  const isEnding = requirePending(state).effect.kind === "synthesis" && step!.closed!.report.chain_verdict;
  if (!isEnding || !chain.goal) return [];
  const goal = ["The goal was:", quoted(chain.goal.statement)];
  if (chain.checks.length === 0) return [...goal, "It has no checks of its own, so gil cannot tell whether it is met."];
  const { report } = cycle.lastRun ?? {};
  const outcomes = report?.tree === state.inherited.baseline.tree ? report.checks : [];
  return [...goal, ...outcomes.map((outcome) => `${FACT} ${outcomeLine(outcome)}`)];
}

/** The waiting proposal, as it is put to the person. */
export function pendingPrompt(place: Place): ApprovalPrompt {
  using store = openStore(place);
  return readState(store, (state) => {
    const { proposal, effect, repin, proof } = requirePending(state);
    const background = [
      ...backgroundOf(state),
      ...(effect.kind === "synthesis" && repin ? [EDITED_BEFORE] : []),
      ...(proof ? [renderDoubtsPrompt(withDiffs(store, proof))] : []),
    ];
    const pinnedDiff = repin ? readableDiff(store, repin.from, repin.to) : "";
    return { ...proposal, digest: digestOfPending(state), pinnedDiff, background };
  });
}
