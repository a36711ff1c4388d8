import type { Command } from "../../../../plumbing/cli/command.ts";
import { readContract } from "../../../../plumbing/contract/read-contract.ts";
import { startRun } from "../../../workflows/run/start.ts";
import { approvalFor, attend } from "./attended.ts";
import { COMMAND_ID_FLAG, CONTRACT_FLAG, guardsFrom, MEANS_FLAGS, STATE_FLAG } from "./flags.ts";

export const start: Command = {
  summary: "Run a contract's writer on a copy, check the result and sign it",
  usage: "--contract FILE --approve DIGEST",
  example: 'gil run start --contract ../contract.json --approve "$digest"',
  flags: {
    ...CONTRACT_FLAG,
    approve: { value: "DIGEST", help: "The digest from gil run plan. On a terminal, leave it out to be asked" },
    ...COMMAND_ID_FLAG,
    ...STATE_FLAG,
    ...MEANS_FLAGS,
  },
  async run(context) {
    const contract = readContract(context.place.folder, context.args.required("contract"));
    const { commandId } = guardsFrom(context);
    const approve = await approvalFor(context, contract);
    return attend(context, (place, attendance) => startRun(place, contract, { approve, commandId, ...attendance }));
  },
};
