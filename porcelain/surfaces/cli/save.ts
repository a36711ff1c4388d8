import type { Command } from "../../../plumbing/cli/command.ts";
import { save as saveTree } from "../../workflows/saves/save.ts";

export const save: Command = {
  summary: "Store the files, so that gil undo can bring them back",
  usage: "[-m TEXT]",
  example: 'gil save -m "Before the upgrade"',
  flags: { message: { short: "m", value: "TEXT", help: "What to remember it by" } },
  async run({ args, place, out }) {
    const saved = await saveTree(place, args.optional("message"));
    out.result(saved, ({ save, reused }) => (reused ? `Nothing has changed since ${save}.` : `Saved ${save}.`));
  },
};
