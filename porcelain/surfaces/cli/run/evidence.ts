import type { Command } from "../../../../plumbing/cli/command.ts";
import { runEvidence } from "../../../workflows/run/evidence.ts";
import { runPlace, STATE_FLAG } from "./flags.ts";

export const evidence: Command = {
  summary: "Print a run's signed evidence, after checking its signature, receipts and objects",
  usage: "ID",
  example: "gil run evidence greeting > ../evidence.json",
  operands: [1, 1],
  flags: STATE_FLAG,
  run: (context) => context.out.json(runEvidence(runPlace(context), context.args.operands[0])),
};
