import { isInteractive } from "../../../plumbing/base/terminal.ts";
import { counted } from "../../../plumbing/base/text.ts";
import type { Command, Context, Outcome } from "../../../plumbing/cli/command.ts";
import type { ProofRecord } from "../../../plumbing/proof/proof.ts";
import { captureTree } from "../../../plumbing/restore/worktree-lock.ts";
import { findStore, type Store } from "../../../plumbing/store/store.ts";
import { renderDoubtsPrompt } from "../../view/proof.ts";
import { renderApprovalPrompt } from "../../view/proposal.ts";
import { pendingPrompt } from "../../workflows/experiment/queries/approval-prompt.ts";
import { digestOfPending } from "../../workflows/experiment/rules/approval.ts";
import type { ExperimentState } from "../../workflows/experiment/state/experiment-state.ts";
import { readState, readStateIn } from "../../workflows/experiment/state/read-state.ts";
import { acceptDoubts, openDoubts, proofInReview } from "../../workflows/prove/accept.ts";
import { confirmOnTerminal } from "./confirm.ts";
import { runMove } from "./run-move.ts";

function isWaiting(state: ExperimentState): boolean {
  return state.isStarted && state.project.pending !== null;
}

/** Doubts stand until they are accepted, so a no has nothing to record. */
async function answerDoubts({ args, out }: Context, store: Store, proof: ProofRecord): Promise<Outcome> {
  const { doubts, digest } = openDoubts(store, proof, (await captureTree(store)).tree);
  const accepted = !args.has("reject") && (!isInteractive() || confirmOnTerminal(renderDoubtsPrompt(doubts)));
  if (accepted) {
    const isUnattended = readState(store, (state) => state.isStarted && state.project.unattended);
    acceptDoubts(store, { channel: isInteractive() ? "terminal" : "relayed", digest, isUnattended });
  }
  out.result(
    { accepted, tree: proof.tree, doubts },
    () =>
      accepted
        ? `Accepted ${counted(doubts.length, "doubt")} about these files. For the verdict: gil prove`
        : "Not accepted. The verdict stays review.",
  );
  return accepted || args.has("reject") ? 0 : 1;
}

export const approve: Command = {
  summary: "Show the waiting proposal, or the last proof's doubts, to the person, and take their answer",
  usage: "[--reject] [-m COMMENT]",
  example: 'gil approve --reject -m "It is the exporter that matters"',
  flags: {
    reject: { help: "Say no" },
    message: { short: "m", value: "COMMENT", help: "Say why, for the agent to read" },
  },
  async run(context) {
    const { args, place, err } = context;
    using store = findStore(place);
    const proof = store && !readState(store, isWaiting) ? proofInReview(store) : undefined;
    if (proof) return await answerDoubts(context, store!, proof);

    const approved = !args.has("reject");
    // A no needs nothing shown, and has to work even if what would be shown has been erased.
    const question = approved ? pendingPrompt(place) : undefined;
    if (question && isInteractive() && !confirmOnTerminal(renderApprovalPrompt(question))) {
      err.text("Not approved. The proposal is still waiting. To turn it down: gil approve --reject -m COMMENT");
      return 1;
    }
    const digest = question?.digest ?? readStateIn(place, digestOfPending);
    const channel = isInteractive() ? "terminal" : "relayed";
    return runMove(context, {
      kind: "answer",
      answer: { approved, channel, digest, comment: args.optional("message") },
    });
  },
};
