import type { Command } from "../../../plumbing/cli/command.ts";
import { renderStory } from "../../view/story.ts";
import { storyOf } from "../../workflows/experiment/queries/story.ts";

export const story: Command = {
  summary: "Tell what was tried, what failed and what was proven",
  usage: "[REF] [--all]",
  example: "gil story --all",
  operands: [0, 1],
  flags: { all: { help: "Show every Step and its Report" } },
  run({ args, place, out }) {
    out.result(storyOf(place, args.operands[0], args.has("all")), renderStory);
  },
};
