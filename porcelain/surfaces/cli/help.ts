import type { Command } from "../../../plumbing/cli/command.ts";
import { renderHelp, topicCalled } from "../../view/manual.ts";
import { helpFor } from "../../workflows/experiment/queries/help.ts";

export const help: Command = {
  summary: "List the Manual's topics that apply now, or print one",
  usage: "[TOPIC | COMMAND] | --search WORDS | --all",
  example: "gil help cycle/revisit",
  operands: [0, Infinity],
  flags: {
    search: { help: "Find topics by the words that follow" },
    all: { help: "List every topic" },
  },
  async run({ args, place, out, describe }) {
    const words = args.operands;
    if (args.has("all") && words.length > 0) throw args.misuse("--all lists every topic, and takes no words.");
    if (args.has("search") && words.length === 0) throw args.misuse("--search needs words to look for.");
    const request = args.has("search") ? { search: words.join(" ") } : { topic: words.join("/"), all: args.has("all") };
    const { topic } = request;
    const command = topic && !topicCalled(topic) ? await describe(words) : undefined;
    const help = command
      ? { topic: topic!, title: command.summary, text: command.text }
      : await helpFor(place, request);
    out.result(help, renderHelp);
  },
};
