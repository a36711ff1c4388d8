import { patchesFor } from "../../../../plumbing/patch/create.ts";
import { openStore, type Place } from "../../../../plumbing/store/store.ts";
import { diffTrees } from "../../../../plumbing/store/tree-diff.ts";
import { storedTrees } from "../../../../plumbing/store/tree.ts";
import { outcomeLine } from "../../../view/check-report.ts";
import type { ApprovalPrompt } from "../../../view/proposal.ts";
import { FACT, quoted } from "../../../view/prose.ts";
import { digestOfPending, requirePending } from "../rules/approval.ts";
import type { ExperimentState } from "../state/experiment-state.ts";
import { readState } from "../state/read-state.ts";

const CHANGED_JUDGES = "A script that gives their verdict has changed since you agreed to them. Read how, below.";

/** Whether the work is finished cannot be judged from the agent's statement alone. */
function backgroundOf(state: ExperimentState): string[] {
  const { chain, step, cycle } = state;
  const isEnding = requirePending(state).effect.kind === "synthesis" && step!.closed!.report.chain_verdict;
  if (!isEnding || !chain.goal) return [];
  const goal = ["The goal was:", quoted(chain.goal.statement)];
  if (chain.checks.length === 0) return [...goal, "It has no checks of its own, so gil cannot tell whether it is met."];
  const { report } = cycle.lastRun ?? {};
  const outcomes = report?.tree === state.inherited.baseline.tree ? report.checks : [];
  const changedJudges = requirePending(state).repin ? [CHANGED_JUDGES] : [];
  return [...goal, ...outcomes.map((outcome) => `${FACT} ${outcomeLine(outcome)}`), ...changedJudges];
}

/** The waiting proposal, as it is put to the person. */
export function pendingPrompt(place: Place): ApprovalPrompt {
  using store = openStore(place);
  return readState(store, (state) => {
    const { proposal, repin } = requirePending(state);
    const differences = repin ? diffTrees(storedTrees(store.objects), repin.from, repin.to) : [];
    const patches = patchesFor(differences, (_path, leaf) => store.objects.read(leaf.id));
    const pinnedDiff = Array.from(
      patches,
      (patch) => (patch.isBinary ? `Binary file ${patch.path} differs\n` : patch.text()),
    ).join("");
    return { ...proposal, digest: digestOfPending(state), pinnedDiff, background: backgroundOf(state) };
  });
}
