import type { Flag } from "../../../plumbing/cli/arguments.ts";
import { flagsOf, type Program } from "../../../plumbing/cli/dispatch.ts";

/** What can be offered for a word: paths, only folders, or a fixed list, which may be empty. */
export type Candidates = "files" | "folders" | readonly string[];

export interface Option {
  /** `--message`, then `-m` if it has one. */
  readonly spellings: readonly string[];
  readonly help: string;
  /** Undefined for a switch. */
  readonly value?: Candidates;
}

/** What may follow some words of a command line. */
export interface CompletionSpec {
  /** `gil`, `gil run` or `gil run start`. */
  readonly line: string;
  readonly commands: readonly { readonly word: string; readonly summary: string }[];
  readonly options: readonly Option[];
  readonly operands: Candidates;
}

/** Words that a command's usage line stands for with a placeholder. */
export type PlaceholderValues = Readonly<Record<string, readonly string[]>>;

const HELP: Option = { spellings: ["--help", "-h"], help: "Show the commands" };
const TOP_OPTIONS: readonly Option[] = [
  { spellings: ["-C"], help: "Work in this folder", value: "folders" },
  { spellings: ["--version"], help: "Show the version" },
  HELP,
];

function candidatesFor(syntax: string, placeholders: PlaceholderValues): Candidates {
  const words: string[] = syntax.split(/[\s[\]]+|\.\.\./);
  if (words.some((word) => /^(FILE|PATH|ARGV|\w+\.pem)$/.test(word))) return "files";
  if (words.includes("DIR")) return "folders";
  return words.flatMap((word) => {
    if (Object.hasOwn(placeholders, word)) return placeholders[word];
    return /^[a-z][\w-]*(\|[a-z][\w-]*)+$/.test(word) ? word.split("|") : [];
  });
}

function optionOf([name, { short, help, value }]: [string, Flag]): Option {
  return {
    spellings: short ? [`--${name}`, `-${short}`] : [`--${name}`],
    help,
    value: value ? candidatesFor(value, {}) : undefined,
  };
}

/** The usage line without the flags that take a value. */
function operandsIn(usage: string, flags: Readonly<Record<string, Flag>>): string {
  return Object.entries(flags).reduce((rest, [name, { value }]) => rest.replaceAll(`--${name} ${value}`, ""), usage);
}

/** A menu for the program, for each family of commands and for each command. */
export async function completionSpecs({ groups }: Program, placeholders: PlaceholderValues): Promise<CompletionSpec[]> {
  const loading = groups.flatMap((group) =>
    Object.entries(group.commands).map(async ([name, load]) => ({
      words: name.split(" "),
      group,
      command: await load(),
    }))
  );
  const entries = await Promise.all(loading);
  const families = Map.groupBy(entries, ({ words }) => words[0]);

  const firstWords = Array.from(families, ([word, [{ words, group, command }]]) => {
    return { word, summary: words.length > 1 ? group.title : command.summary };
  });
  const familySpecs = [...families].filter(([, [{ words }]]) => words.length > 1).map(
    ([word, members]): CompletionSpec => {
      const commands = members.map(({ words, command }) => ({ word: words[1], summary: command.summary }));
      return { line: `gil ${word}`, commands, options: [HELP], operands: [] };
    },
  );
  const commandSpecs = entries.map(({ words, group, command }): CompletionSpec => {
    const flags = flagsOf(group, command);
    const operands = candidatesFor(operandsIn(command.usage ?? "", flags), placeholders);
    return { line: `gil ${words.join(" ")}`, commands: [], options: Object.entries(flags).map(optionOf), operands };
  });
  return [{ line: "gil", commands: firstWords, options: TOP_OPTIONS, operands: [] }, ...familySpecs, ...commandSpecs];
}

/** The lines after which the next word that is not a flag belongs to the command's name. */
export function unfinishedLines(specs: readonly CompletionSpec[]): string[] {
  return specs.filter(({ commands }) => commands.length > 0).map(({ line }) => line);
}
