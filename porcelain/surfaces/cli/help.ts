import type { Command } from "../../../plumbing/cli/command.ts";
import { asRefusal } from "../../../plumbing/cli/failure.ts";
import { columns } from "../../../plumbing/cli/text.ts";
import { findStore, type Place } from "../../../plumbing/store/store.ts";
import { headingOf, readTopic, searchTopics, type TopicHeading, topicNames } from "../../view/manual.ts";
import { lines } from "../../view/prose.ts";
import type { Status } from "../../view/status.ts";
import { renderFields } from "../../workflows/experiment/forms.ts";
import { FORMS } from "../../workflows/experiment/grammar.ts";
import { guidanceFor } from "../../workflows/experiment/guidance.ts";
import { lookAt } from "../../workflows/experiment/look.ts";

const MOST_SUGGESTED = 5;

/** Whatever is wrong with the files stands in the way of the next move, so it comes first. */
function topicsForFiles({ world, unfinishedRestore, next }: Status): string[] {
  if (unfinishedRestore) return ["artifact/restore"];
  if (world === "unknown") return ["artifact/unknown"];
  return next.includes("gil restore") ? ["artifact/dirty/non-verify"] : [];
}

/** Help has to work when nothing else does, so a store that cannot be read only changes which topics are offered. */
async function suggestedTopics(place: Place): Promise<string[]> {
  try {
    const { statusOf } = await import("../../workflows/experiment/status.ts");
    using store = findStore(place);
    const urgent = store ? topicsForFiles(await statusOf(store)) : [];
    return [...urgent, ...lookAt(store, guidanceFor).topics, "current"].slice(0, MOST_SUGGESTED);
  } catch (error) {
    return [asRefusal(error).topic, "start"];
  }
}

function fieldsOf(form: string): string {
  return renderFields(FORMS.get(form)!);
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
    if (args.has("all") && words.length > 0) throw args.misuse("--all lists every topic, and takes no words.");
    if (args.has("search") && words.length === 0) throw args.misuse("--search needs words to look for.");
    if (args.has("search")) return out.result({ topics: searchTopics(words.join(" "), fieldsOf) }, renderList);
    if (words.length > 0) return out.result(readTopic(words.join("/"), fieldsOf), ({ text }) => text);
    const names = args.has("all") ? topicNames() : await suggestedTopics(place);
    out.result({ topics: names.map(headingOf) }, renderList);
  },
};
