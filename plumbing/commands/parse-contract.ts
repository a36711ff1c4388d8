import type { Command } from "../cli/command.ts";
import { ContractSchema } from "../contract/contract-schema.ts";
import { readContract } from "../contract/read-contract.ts";
import { canonicalJson } from "../store/digest.ts";

export const parseContract: Command = {
  summary: "Validate a run's contract and print it as canonical JSON, with its defaults",
  usage: "[FILE] | --schema",
  example: "gil parse-contract --schema > ../contract.schema.json",
  operands: [0, 1],
  flags: { schema: { help: "Print the JSON Schema of contracts, for an editor" } },
  async run({ args, place, out }) {
    if (!args.has("schema")) return out.record(canonicalJson(readContract(place.folder, args.operands[0] ?? "-")));
    if (args.operands.length > 0) throw args.misuse("Give a file or --schema, not both.");
    const { toJsonSchema } = await import("@valibot/to-json-schema");
    out.record(JSON.stringify({ title: "gil run contract", ...toJsonSchema(ContractSchema) }, null, 2));
  },
};
