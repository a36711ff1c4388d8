import type { Command } from "../../../../plumbing/cli/command.ts";
import { readContract } from "../../../../plumbing/contract/read-contract.ts";
import { renderPlan } from "../../../view/run-plan.ts";
import { planRun } from "../../../workflows/run/plan.ts";
import { CONTRACT_FLAG, runPlace, STATE_FLAG } from "./flags.ts";

export const plan: Command = {
  summary: "Show what a contract would run, and the digest that approves it; writes nothing",
  usage: "--contract FILE",
  example: "gil run plan --contract ../contract.json",
  flags: { ...CONTRACT_FLAG, ...STATE_FLAG },
  async run(context) {
    const contract = readContract(context.place.folder, context.args.required("contract"));
    context.out.result(await planRun(runPlace(context), contract), renderPlan);
  },
};
