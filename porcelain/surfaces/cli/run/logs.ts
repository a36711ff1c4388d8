import type { Command } from "../../../../plumbing/cli/command.ts";
import { renderLogs } from "../../../view/run.ts";
import { runLogs } from "../../../workflows/run/inspect.ts";
import { runPlace, STATE_FLAG } from "./flags.ts";

export const logs: Command = {
  summary: "Print what each of a run's processes printed",
  usage: "ID [--task TASK]",
  example: "gil run logs greeting",
  operands: [1, 1],
  flags: { task: { value: "TASK", help: "Only this task's processes" }, ...STATE_FLAG },
  run(context) {
    const { args, out } = context;
    out.result(runLogs(runPlace(context), args.operands[0], args.optional("task")), ({ logs }) => renderLogs(logs));
  },
};
