import { join, posix } from "node:path";
import { didYouMean } from "../../plumbing/base/did-you-mean.ts";
import { refusal } from "../../plumbing/base/refusal.ts";
import { columns, indent } from "../../plumbing/base/text.ts";
import { lines } from "./prose.ts";

/** The build keeps the Manual at the same place relative to its JavaScript. */
const MANUAL = join(import.meta.dirname!, "..", "..", "manual");
const MOST_MATCHES = 8;
const MOST_WORDS = 100;
const MOST_HINTED = 3;
const TITLE_WEIGHT = 10;

/** What follows the comment is for readers on the web, who do not get the list. */
const FIELD_LIST = /^<!-- fields: (\S+) -->.*$/gm;
const COMMENT = /^<!--.*-->\n+/gm;
const LINK = /\[([^\]\n]+)\]\(([\w./-]+)\.md\)/g;
const TABLE = /^\|.*(\n\|.*)+/gm;

export interface TopicHeading {
  readonly topic: string;
  readonly title: string;
}

export interface Topic extends TopicHeading {
  readonly text: string;
}

export type Help = Topic | { readonly topics: readonly TopicHeading[] };

/** Writes out the fields of the form with this name. */
export type FieldsOf = (form: string) => string;

export function topicNames(folder: string = ""): string[] {
  return [...Deno.readDirSync(join(MANUAL, folder))].flatMap(({ name, isDirectory }) => {
    if (isDirectory) return topicNames(`${folder}${name}/`);
    return name.endsWith(".md") ? folder + name.slice(0, -".md".length) : [];
  }).sort();
}

function load(topic: string): Topic {
  const text = Deno.readTextFileSync(join(MANUAL, `${topic}.md`)).trimEnd();
  return { topic, title: /^# (.*)/.exec(text)?.[1] ?? topic, text };
}

export function headingOf(name: string): TopicHeading {
  const { topic, title } = load(name);
  return { topic, title };
}

/** A table as plain columns, each as wide as its cells have become. */
function realigned(table: string): string {
  const [header, _rule, ...body] = table.split("\n").map((row) => row.split(/(?<!\\)\|/).slice(1, -1));
  const widths = header.map((_, column) => Math.max(...[header, ...body].map((row) => row[column].trim().length)));
  const rows = [header, widths.map((width) => "-".repeat(width)), ...body];
  return rows.map((row) => row.map((cell, column) => cell.trim().padEnd(widths[column])).join("  ").trimEnd())
    .join("\n");
}

/** A topic for a terminal: field lists are written out, and each link is the command that follows it. */
function printable(name: string, fieldsOf: FieldsOf): Topic {
  const topic = load(name);
  function command(_link: string, label: string, path: string): string {
    const address = posix.join(posix.dirname(name), path);
    return label === address ? `\`gil help ${address}\`` : `${label} (\`gil help ${address}\`)`;
  }
  const text = topic.text
    .replace(FIELD_LIST, (_line, form) => indent(fieldsOf(form), "    "))
    .replace(COMMENT, "")
    .replace(LINK, command)
    .replace(TABLE, realigned);
  return { ...topic, text };
}

/** The topic with this address, or the only one whose address ends so. */
export function topicCalled(typed: string): string | undefined {
  const names = topicNames();
  const wanted = typed.toLowerCase();
  const fitting = names.includes(wanted) ? [wanted] : names.filter((name) => name.endsWith(`/${wanted}`));
  return fitting.length === 1 ? fitting[0] : undefined;
}

export function readTopic(typed: string, fieldsOf: FieldsOf): Topic {
  const name = topicCalled(typed);
  if (name) return printable(name, fieldsOf);

  const related = searchTopics(typed.replaceAll("/", " "), fieldsOf).slice(0, MOST_HINTED).map(({ topic }) => topic);
  const mention = related.length > 0 ? `These speak of it: ${related.join(", ")}. ` : "";
  throw refusal(
    "usage",
    `The Manual has no topic "${typed}".${didYouMean(typed, topicNames())}`,
    `${mention}List the topics with gil help --all, or see a command with: gil COMMAND --help`,
  );
}

/** The topics that hold the most of the words, and among those the ones that dwell on them. */
export function searchTopics(query: string, fieldsOf: FieldsOf): TopicHeading[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean).slice(0, MOST_WORDS);
  const scored = topicNames().map((name) => {
    const { topic, title, text } = printable(name, fieldsOf);
    const [heading, body] = [`${topic} ${title}`.toLowerCase(), text.toLowerCase()];
    const hits = words.map((word) => body.split(word).length - 1 + (heading.includes(word) ? TITLE_WEIGHT : 0));
    return { topic, title, found: hits.filter(Boolean).length, weight: hits.reduce((sum, count) => sum + count, 0) };
  });
  return scored
    .filter(({ found }) => found > 0)
    .sort((a, b) => b.found - a.found || b.weight - a.weight)
    .slice(0, MOST_MATCHES)
    .map(({ topic, title }) => ({ topic, title }));
}

export function renderHelp(help: Help): string {
  if ("text" in help) return help.text;
  const rows = help.topics.map(({ topic, title }): [string, string] => [topic, title]);
  return lines(
    rows.length === 0 ? "No topic has those words." : columns(rows),
    "\nRead one: gil help TOPIC. Find more: gil help --search WORDS, or --all. Commands: gil --help",
  );
}
