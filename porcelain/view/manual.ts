import { join } from "node:path";
import { didYouMean } from "../../plumbing/cli/nearest.ts";
import { refusal } from "../../plumbing/cli/refusal.ts";

/** The build keeps the Manual at the same place relative to its JavaScript. */
const MANUAL = join(import.meta.dirname!, "..", "..", "manual");
const MOST_MATCHES = 8;
const TITLE_WEIGHT = 10;

export interface TopicHeading {
  readonly topic: string;
  readonly title: string;
}

export interface Topic extends TopicHeading {
  readonly text: string;
}

export function topicNames(folder: string = ""): string[] {
  return [...Deno.readDirSync(join(MANUAL, folder))].flatMap(({ name, isDirectory }) => {
    return isDirectory
      ? topicNames(`${folder}${name}/`)
      : name.endsWith(".md")
      ? folder + name.slice(0, -".md".length)
      : [];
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

export function readTopic(typed: string): Topic {
  const names = topicNames();
  if (names.includes(typed.toLowerCase())) return load(typed.toLowerCase());
  throw refusal(
    "usage",
    `The Manual has no topic "${typed}".${didYouMean(typed, names)}`,
    "List the topics with: gil help --all",
  );
}

/** The topics that hold the most of the words, and among those the ones that dwell on them. */
export function searchTopics(query: string): TopicHeading[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const scored = topicNames().map(load).map(({ topic, title, text }) => {
    const heading = `${topic} ${title}`.toLowerCase();
    const hits = words.map((word) =>
      text.toLowerCase().split(word).length - 1 + (heading.includes(word) ? TITLE_WEIGHT : 0)
    );
    return { topic, title, found: hits.filter(Boolean).length, weight: hits.reduce((sum, count) => sum + count, 0) };
  });
  return scored
    .filter(({ found }) => found > 0)
    .sort((a, b) => b.found - a.found || b.weight - a.weight)
    .slice(0, MOST_MATCHES)
    .map(({ topic, title }) => ({ topic, title }));
}
