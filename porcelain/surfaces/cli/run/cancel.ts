import type { Command } from "../../../../plumbing/cli/command.ts";
import { renderRun } from "../../../view/run.ts";
import { cancelRun } from "../../../workflows/run/cancel.ts";
import { runPlace, STATE_FLAG } from "./flags.ts";

export const cancel: Command = {
  summary: "Stop a running run from any shell, and leave it paused",
  usage: "ID",
  example: "gil run cancel greeting",
  operands: [1, 1],
  flags: STATE_FLAG,
  async run(context) {
    context.out.result(await cancelRun(runPlace(context), context.args.operands[0]), renderRun);
  },
};
