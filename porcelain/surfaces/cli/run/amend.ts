import type { Command } from "../../../../plumbing/cli/command.ts";
import { readContract } from "../../../../plumbing/contract/read-contract.ts";
import { amendRun } from "../../../workflows/run/amend.ts";
import { CONTRACT_FLAG, GUARD_FLAGS, guardsFrom, RUN_FLAGS } from "./flags.ts";
import { approvalFor, runInForeground } from "./foreground.ts";

export const amend: Command = {
  summary: "Start a successor under a new approval and budget, keeping unchanged tasks",
  usage: "ID [--contract FILE] --approve DIGEST",
  example: 'gil run amend greeting --contract ../contract.json --approve "$digest"',
  operands: [1, 1],
  flags: {
    ...CONTRACT_FLAG,
    ...GUARD_FLAGS,
    approve: {
      value: "DIGEST",
      help: "The digest from gil run plan, or the run's own to repeat it from its stored base",
    },
    execute: { help: "Accepted as on the other recovery commands; --approve is what counts" },
    ...RUN_FLAGS,
  },
  async run(context) {
    const { args, place } = context;
    const guards = guardsFrom(context);
    const contract = args.has("contract") ? readContract(place.folder, args.required("contract")) : undefined;
    const approve = contract ? await approvalFor(context, contract) : args.required("approve");
    return runInForeground(
      context,
      (place, options) => amendRun(place, args.operands[0], { ...guards, approve, contract, ...options }),
    );
  },
};
