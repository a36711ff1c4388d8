import type { Flag } from "../../../plumbing/cli/arguments.ts";
import { flagsOf, type Program } from "../../../plumbing/cli/dispatch.ts";

/** What can be offered for a word: paths, only folders, or a fixed list, which may be empty. */
export type Offer = "files" | "folders" | readonly string[];

export interface Option {
  /** `--message`, then `-m` if it has one. */
  readonly spellings: readonly string[];
  readonly help: string;
  /** Undefined for a switch. */
  readonly value?: Offer;
}

/** What may follow some words of a command line. */
export interface Menu {
  /** `gil`, `gil run` or `gil run start`. */
  readonly line: string;
  readonly commands: readonly { readonly word: string; readonly summary: string }[];
  readonly options: readonly Option[];
  readonly operands: Offer;
}

/** Words that a command's usage line stands for with a placeholder. */
export type Vocabulary = Readonly<Record<string, readonly string[]>>;

const HELP: Option = { spellings: ["--help", "-h"], help: "Show the commands" };
const TOP_OPTIONS: readonly Option[] = [
  { spellings: ["-C"], help: "Work in this folder", value: "folders" },
  { spellings: ["--version"], help: "Show the version" },
  HELP,
];

function offerFor(syntax: string, vocabulary: Vocabulary): Offer {
  const words: string[] = syntax.split(/[\s[\]]+|\.\.\./);
  if (words.some((word) => /^(FILE|PATH|ARGV|\w+\.pem)$/.test(word))) return "files";
  if (words.includes("DIR")) return "folders";
  return words.flatMap((word) => {
    if (Object.hasOwn(vocabulary, word)) return vocabulary[word];
    return /^[a-z][\w-]*(\|[a-z][\w-]*)+$/.test(word) ? word.split("|") : [];
  });
}

function optionOf([name, { short, help, value }]: [string, Flag]): Option {
  return {
    spellings: short ? [`--${name}`, `-${short}`] : [`--${name}`],
    help,
    value: value ? offerFor(value, {}) : undefined,
  };
}

/** The usage line without the flags that take a value. */
function operandsIn(usage: string, flags: Readonly<Record<string, Flag>>): string {
  return Object.entries(flags).reduce((rest, [name, { value }]) => rest.replaceAll(`--${name} ${value}`, ""), usage);
}

/** A menu for the program, for each family of commands and for each command. */
export async function menusOf({ groups }: Program, vocabulary: Vocabulary): Promise<Menu[]> {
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
  const familyMenus = [...families].filter(([, [{ words }]]) => words.length > 1).map(([word, members]): Menu => {
    const commands = members.map(({ words, command }) => ({ word: words[1], summary: command.summary }));
    return { line: `gil ${word}`, commands, options: [HELP], operands: [] };
  });
  const commandMenus = entries.map(({ words, group, command }): Menu => {
    const flags = flagsOf(group, command);
    const operands = offerFor(operandsIn(command.usage ?? "", flags), vocabulary);
    return { line: `gil ${words.join(" ")}`, commands: [], options: Object.entries(flags).map(optionOf), operands };
  });
  return [{ line: "gil", commands: firstWords, options: TOP_OPTIONS, operands: [] }, ...familyMenus, ...commandMenus];
}

/** The lines after which the next word that is not a flag belongs to the command's name. */
export function unfinishedLines(menus: readonly Menu[]): string[] {
  return menus.filter(({ commands }) => commands.length > 0).map(({ line }) => line);
}
