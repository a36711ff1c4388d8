import { didYouMean } from "../../../plumbing/base/did-you-mean.ts";
import { isInteractive } from "../../../plumbing/base/terminal.ts";
import type { Command } from "../../../plumbing/cli/command.ts";
import { readStateIn } from "../../workflows/experiment/state/read-state.ts";
import { HOST_NAMES } from "../../workflows/setup/hosts.ts";
import { applyPlan, planRemoval, planSetup } from "../../workflows/setup/plan.ts";
import { renderChanges, renderOutcome, reportOn } from "../../workflows/setup/report.ts";
import { confirmOnTerminal } from "./confirm.ts";

export const setup: Command = {
  summary: "Put gil into an agent host's settings for this project: MCP server, hooks and instructions",
  usage: `${HOST_NAMES.join("|")} [--remove] [--execute]`,
  example: "gil setup claude --execute",
  operands: [1, 1],
  flags: {
    remove: { help: "Take out what gil setup put in" },
    execute: { help: "Change the files without asking" },
  },
  async run({ args, place, out }) {
    const [typed] = args.operands;
    const host = HOST_NAMES.find((name) => name === typed.toLowerCase());
    if (!host) {
      throw args.misuse(`gil sets up ${HOST_NAMES.join(", ")}, not "${typed}".${didYouMean(typed, HOST_NAMES)}`);
    }

    const plan = (args.has("remove") ? planRemoval : planSetup)(place, host);
    const hasChanges = plan.draft.changes.length > 0;
    const isAsked = hasChanges && !args.has("execute") && isInteractive();
    const isWanted = isAsked ? confirmOnTerminal(renderChanges(reportOn(plan, false, false))) : args.has("execute");
    if (isWanted) await applyPlan(place, plan);

    const hasExperiment = isWanted && readStateIn(place, (state) => state.isStarted);
    out.result(reportOn(plan, isWanted, hasExperiment), (report) => {
      return hasChanges && !isAsked ? `${renderChanges(report)}\n\n${renderOutcome(report)}` : renderOutcome(report);
    });
    return isAsked && !isWanted ? 1 : 0;
  },
};
