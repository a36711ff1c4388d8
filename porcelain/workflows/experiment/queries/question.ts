import { patchesFor } from "../../../../plumbing/patch/create.ts";
import { openStore, type Place } from "../../../../plumbing/store/store.ts";
import { diffTrees } from "../../../../plumbing/store/tree-diff.ts";
import { storedTrees } from "../../../../plumbing/store/tree.ts";
import { outcomeLine } from "../../../view/check-report.ts";
import type { Question } from "../../../view/proposal.ts";
import { FACT, quoted } from "../../../view/prose.ts";
import { digestOfPending, requirePending } from "../rules/approval.ts";
import type { Journey } from "../state/journey.ts";
import { lookAt } from "../state/look.ts";

const CHANGED_JUDGES = "A script that gives their verdict has changed since you agreed to them. Read how, below.";

/** Whether the work is finished cannot be judged from the agent's statement alone. */
function backgroundOf(journey: Journey): string[] {
  const { chain, step, cycle } = journey;
  const isEnding = requirePending(journey).effect.kind === "synthesis" && step!.closed!.report.chain_verdict;
  if (!isEnding || !chain.goal) return [];
  const goal = ["The goal was:", quoted(chain.goal.statement)];
  if (chain.checks.length === 0) return [...goal, "It has no checks of its own, so gil cannot tell whether it is met."];
  const { report } = cycle.lastRun ?? {};
  const outcomes = report?.tree === journey.footing.baseline.tree ? report.checks : [];
  const changedJudges = requirePending(journey).repin ? [CHANGED_JUDGES] : [];
  return [...goal, ...outcomes.map((outcome) => `${FACT} ${outcomeLine(outcome)}`), ...changedJudges];
}

/** The waiting proposal, as it is put to the person. */
export function pendingQuestion(place: Place): Question {
  using store = openStore(place);
  return lookAt(store, (journey) => {
    const { proposal, repin } = requirePending(journey);
    const differences = repin ? diffTrees(storedTrees(store.objects), repin.from, repin.to) : [];
    const patches = patchesFor(differences, (_path, leaf) => store.objects.read(leaf.id));
    const pinnedDiff = Array.from(
      patches,
      (patch) => (patch.isBinary ? `Binary file ${patch.path} differs\n` : patch.text()),
    ).join("");
    return { ...proposal, digest: digestOfPending(journey), pinnedDiff, background: backgroundOf(journey) };
  });
}
