import type { Command } from "../../../plumbing/cli/command.ts";
import { close } from "./close.ts";
import { readReport, runMove } from "./run-move.ts";

export const cycle: Command = {
  summary: "Close the Cycle, with its Report on standard input",
  usage: "close < REPORT",
  example: "echo 'handoff_summary: Dotted dates import now' | gil cycle close",
  operands: [1, 1],
  explain: close.explain,
  run(context) {
    const [action] = context.args.operands;
    if (action !== "close") throw context.args.misuse(`gil cycle has no action "${action}". Did you mean close?`);
    return runMove(context, { kind: "close", onlyCycle: true, report: readReport() });
  },
};
