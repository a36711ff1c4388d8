import type { Command } from "../../../plumbing/cli/command.ts";
import { hasPerson } from "../../../plumbing/cli/person.ts";
import { renderQuestion } from "../../approval/proposal.ts";
import { confirmOnTerminal } from "../../approval/terminal.ts";
import { pendingQuestion } from "../../workflows/experiment/question.ts";
import { runMove } from "./moved.ts";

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
    const question = pendingQuestion(place);
    const approved = !args.has("reject");
    if (approved && hasPerson() && !confirmOnTerminal(renderQuestion(question))) {
      err.text("Not approved. The proposal is still waiting. To turn it down: gil approve --reject -m COMMENT");
      return 1;
    }
    const channel = hasPerson() ? "terminal" : "relayed";
    return runMove(context, {
      kind: "answer",
      answer: { approved, channel, digest: question.digest, comment: args.optional("message") },
    });
  },
};
