import type { Command } from "../../../../plumbing/cli/command.ts";
import { readContract } from "../../../../plumbing/contract/read-contract.ts";
import { startRun } from "../../../workflows/run/start.ts";
import { COMMAND_ID_FLAG, CONTRACT_FLAG, guardsFrom, RUN_FLAGS, STATE_FLAG } from "./flags.ts";
import { approvalFor, runInForeground } from "./foreground.ts";

export const start: Command = {
  summary: "Run a contract's writer on a copy, check the result and sign it",
  usage: "--contract FILE --approve DIGEST",
  example: 'gil run start --contract ../contract.json --approve "$digest"',
  flags: {
    ...CONTRACT_FLAG,
    approve: { value: "DIGEST", help: "The digest from gil run plan. On a terminal, leave it out to be asked" },
    ...COMMAND_ID_FLAG,
    ...STATE_FLAG,
    ...RUN_FLAGS,
  },
  async run(context) {
    const contract = readContract(context.place.folder, context.args.required("contract"));
    const { commandId } = guardsFrom(context);
    const approve = await approvalFor(context, contract);
    return runInForeground(context, (place, options) => startRun(place, contract, { approve, commandId, ...options }));
  },
};
