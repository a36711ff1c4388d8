import type { Command } from "../../../plumbing/cli/command.ts";
import { runMove } from "./run-move.ts";

export const adopt: Command = {
  summary: "Take changes that were made outside the experiment into its baseline",
  usage: "-m REASON [-- PATH...]",
  example: 'gil adopt -m "Pulled from the team"',
  takesRest: true,
  flags: { message: { short: "m", value: "REASON", help: "Where the changes came from" } },
  run(context) {
    const { args } = context;
    return runMove(context, { kind: "adopt", reason: args.optional("message") ?? "", paths: args.rest });
  },
};
