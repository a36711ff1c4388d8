import { isInteractive } from "../../../plumbing/base/terminal.ts";
import type { Command } from "../../../plumbing/cli/command.ts";
import { renderApprovalPrompt } from "../../view/proposal.ts";
import { pendingPrompt } from "../../workflows/experiment/queries/approval-prompt.ts";
import { digestOfPending } from "../../workflows/experiment/rules/approval.ts";
import { readStateIn } from "../../workflows/experiment/state/read-state.ts";
import { confirmOnTerminal } from "./confirm.ts";
import { runMove } from "./run-move.ts";

export const approve: Command = {
  summary: "Show the waiting proposal to the person, and take their answer",
  usage: "[--reject] [-m COMMENT]",
  example: 'gil approve --reject -m "It is the exporter that matters"',
  flags: {
    reject: { help: "Say no" },
    message: { short: "m", value: "COMMENT", help: "Say why, for the agent to read" },
  },
  run(context) {
    const { args, place, err } = context;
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
