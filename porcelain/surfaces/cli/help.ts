import type { Command } from "../../../plumbing/cli/command.ts";
import { renderHelp } from "../../view/manual.ts";
import { helpFor } from "../../workflows/experiment/help.ts";

export const help: Command = {
  summary: "List the Manual's topics that apply now, or print one",
  usage: "[TOPIC] | --search WORDS | --all",
  example: "gil help cycle/revisit",
  operands: [0, Infinity],
  flags: {
    search: { help: "Find topics by the words that follow" },
    all: { help: "List every topic" },
  },
  async run({ args, place, out }) {
    const words = args.operands;
    if (args.has("all") && words.length > 0) throw args.misuse("--all lists every topic, and takes no words.");
    if (args.has("search") && words.length === 0) throw args.misuse("--search needs words to look for.");
    const request = args.has("search") ? { search: words.join(" ") } : { topic: words.join("/"), all: args.has("all") };
    out.result(await helpFor(place, request), renderHelp);
  },
};
