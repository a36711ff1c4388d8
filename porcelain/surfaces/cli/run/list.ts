import type { Command } from "../../../../plumbing/cli/command.ts";
import { columns } from "../../../../plumbing/cli/text.ts";
import { oneLine } from "../../../view/prose.ts";
import { headline } from "../../../view/run.ts";
import { listRuns, type RunList } from "../../../workflows/run/inspect.ts";
import { runPlace, STATE_FLAG } from "./flags.ts";

function renderList({ runs }: RunList): string {
  if (runs.length === 0) return "There are no runs. See how to start one with: gil help run";
  return columns(
    runs.map((
      run,
    ) => [
      run.runId,
      `${headline(run).padEnd("quarantined".length)}  ${oneLine(run.goal, 80)}${
        run.successor ? ` (amended as ${run.successor})` : ""
      }`,
    ]),
  );
}

export const list: Command = {
  summary: "List the runs, oldest first",
  example: "gil run list",
  flags: STATE_FLAG,
  run: (context) => context.out.result(listRuns(runPlace(context)), renderList),
};
