import type { Command } from "../../../../plumbing/cli/command.ts";
import { readContract } from "../../../../plumbing/contract/read-contract.ts";
import { paragraphs } from "../../../view/prose.ts";
import { renderPlan } from "../../../view/run-plan.ts";
import { planRun } from "../../../workflows/run/plan.ts";
import { CONTRACT_FLAG, runCommand, runPlace, STATE_FLAG } from "./flags.ts";

export const plan: Command = {
  summary: "Show what a contract would run, and the digest that approves it; writes nothing",
  usage: "--contract FILE",
  example: "gil run plan --contract ../contract.json",
  flags: { ...CONTRACT_FLAG, ...STATE_FLAG },
  async run(context) {
    const file = context.args.required("contract");
    const planned = await planRun(runPlace(context), readContract(context.place.folder, file));
    const start = runCommand(context, "start", "--contract", file, "--approve", planned.contractDigest);
    context.out.result(planned, () => paragraphs(renderPlan(planned), planned.baseMatches && `Next: ${start}`));
  },
};
