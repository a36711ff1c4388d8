import { columns } from "../../../../plumbing/base/text.ts";
import type { Command } from "../../../../plumbing/cli/command.ts";
import { oneLine } from "../../../view/prose.ts";
import { headline } from "../../../view/run.ts";
import { listRuns, type RunList } from "../../../workflows/run/inspect.ts";
import { runPlace, STATE_FLAG } from "./flags.ts";

const GOAL_SHOWN = 80;

function rowOf(run: RunList["runs"][number]): [string, string] {
  const successor = run.successor ? ` (amended as ${run.successor})` : "";
  return [run.runId, `${headline(run).padEnd("quarantined".length)}  ${oneLine(run.goal, GOAL_SHOWN)}${successor}`];
}

function renderList({ runs }: RunList): string {
  return runs.length === 0 ? "There are no runs. See how to start one with: gil help run" : columns(runs.map(rowOf));
}

export const list: Command = {
  summary: "List the runs, oldest first",
  example: "gil run list",
  flags: STATE_FLAG,
  run: (context) => context.out.result(listRuns(runPlace(context)), renderList),
};
