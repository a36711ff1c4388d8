import type { Command } from "../../../plumbing/cli/command.ts";
import { asRefusal } from "../../../plumbing/cli/failure.ts";
import { columns, indent } from "../../../plumbing/cli/text.ts";
import type { Place } from "../../../plumbing/store/store.ts";
import { headingOf, readTopic, searchTopics, type Topic, type TopicHeading, topicNames } from "../../view/manual.ts";
import { lines } from "../../view/prose.ts";
import { guidanceFor } from "../../workflows/experiment/guidance.ts";
import { lookFrom } from "../../workflows/experiment/look.ts";

const MOST_SUGGESTED = 5;
const FIELD_LIST = /^<!-- fields: (\S+) -->$/gm;

/** Help has to work when nothing else does, so a store that cannot be read only changes which topics are offered. */
function suggestedTopics(place: Place): string[] {
  try {
    return ["current", ...lookFrom(place, guidanceFor).topics].slice(0, MOST_SUGGESTED);
  } catch (error) {
    return [asRefusal(error).topic, "start"];
  }
}

/** A topic names a form, and its fields are written out here from the grammar. */
async function withFieldLists(topic: Topic): Promise<Topic> {
  if (!topic.text.match(FIELD_LIST)) return topic;
  const { FORMS } = await import("../../workflows/experiment/grammar.ts");
  const { renderFields } = await import("../../workflows/experiment/forms.ts");
  return {
    ...topic,
    text: topic.text.replace(FIELD_LIST, (_line, name) => indent(renderFields(FORMS.get(name)!), "    ")),
  };
}

function renderList({ topics }: { topics: readonly TopicHeading[] }): string {
  return lines(
    topics.length === 0 ? "No topic has those words." : columns(topics.map(({ topic, title }) => [topic, title])),
    "\nRead one: gil help TOPIC. Find more: gil help --search WORDS, or --all. Commands: gil --help",
  );
}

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
    if (args.has("search") && words.length === 0) throw args.misuse("--search needs words to look for.");
    if (args.has("search")) return out.result({ topics: searchTopics(words.join(" ")) }, renderList);
    if (words.length > 0) return out.result(await withFieldLists(readTopic(words.join("/"))), ({ text }) => text);
    out.result({ topics: (args.has("all") ? topicNames() : suggestedTopics(place)).map(headingOf) }, renderList);
  },
};
