import type { Command } from "../../../plumbing/cli/command.ts";
import { runMove } from "./run-move.ts";

export const revisit: Command = {
  summary: "After a failure, take the files back to the recorded target and keep the lesson",
  example: "gil revisit",
  run: (context) => runMove(context, { kind: "revisit" }),
};
