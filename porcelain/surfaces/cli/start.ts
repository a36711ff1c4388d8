import type { Command } from "../../../plumbing/cli/command.ts";
import { NO_SANDBOX_FLAG } from "../../../plumbing/commands/init.ts";
import { runMove } from "./run-move.ts";

export const start: Command = {
  summary: "Store the files and open the first Interview",
  usage: "[--unattended] [--no-sandbox]",
  example: "gil start",
  flags: {
    "unattended": { help: "For scripts and CI: take the agent's word for approvals, and label them as relayed" },
    ...NO_SANDBOX_FLAG,
  },
  run(context) {
    const { args } = context;
    return runMove(context, { kind: "start", unattended: args.has("unattended") }, {
      unconfined: args.has("no-sandbox"),
    });
  },
};
