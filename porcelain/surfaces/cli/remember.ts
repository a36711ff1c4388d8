import type { Command } from "../../../plumbing/cli/command.ts";
import { renderRemembered } from "../../view/memory.ts";
import { remember as changeMemory } from "../../workflows/experiment/remember.ts";

export const remember: Command = {
  summary: "Keep something for every later agent to read; with no text, list what is kept",
  usage: "[TEXT [--when CONDITION] | --retire MEMORY]",
  example: 'gil remember "Ask before deleting rows" --when "touching the database"',
  operands: [0, Infinity],
  flags: {
    when: { value: "CONDITION", help: "When it applies" },
    retire: { value: "MEMORY", help: "Stop showing this one, such as M1" },
  },
  run({ args, place, out }) {
    const text = args.operands.length > 0 ? args.operands.join(" ") : undefined;
    const request = { text, when: args.optional("when"), retire: args.optional("retire") };
    out.result(changeMemory(place, request), renderRemembered);
  },
};
