/** The settings that are commands: package scripts, make recipes and shell scripts that only start the tests. */
import { diffArrays } from "diff";
import { parse } from "unbash";
import { print } from "unbash/printer";
import { isTable, valueAt } from "../../base/config-formats.ts";
import { hasAssertions } from "../../source/assertions.ts";
import { extensionOf } from "../../source/files.ts";
import type { TreeFiles } from "../../store/tree-files.ts";
import { nameOf } from "../../store/tree.ts";
import { type MakeCall, Makefile, type RecipeLine } from "../trace/makefile.ts";
import type { Run } from "../trace/outcome.ts";
import { pathFromWord } from "../trace/paths.ts";
import type { Trace } from "../trace/trace.ts";
import { comparingData, isSameData, isSubset, type Setting, type Text } from "./setting.ts";
import { isKnownTool } from "./tools.ts";

const COMPILER = /(^|[/-])(g?cc|[cg]\+\+|clang(\+\+)?|ar|ld|ranlib)(-\d+)?$/;
/** A compiler's options that switch assertions, or other ways to fail, on or off. */
const JUDGING_FLAG = /^-([DU].*(NDEBUG|assert|ASSERT|TEST|main=)|f(no-)?sanitize|W(no-)?error|include$)/;
const MOST_EDITS = 500;

export interface Change {
  readonly before: TreeFiles;
  readonly after: TreeFiles;
  readonly paths: readonly string[];
}

/** Words and operators, without comments, layout or version numbers. */
function tokensOf(text: string): string[] {
  const source = text.replaceAll("\r\n", "\n");
  const script = parse(source);
  const printed = script.errors?.length ? source : print(script);
  return printed.replaceAll("'", '"').replace(/(?<![\d.])\d+\.\d+\.\d+(?!\.?\d)/g, "VERSION").replace(/\n\s*/g, "\n")
    .trim().match(/[\n;]|[^\s;]+/g) ?? [];
}

function stemOf(word: string): string {
  return nameOf(word.replaceAll('"', "")).replace(/\.[^.]*$/, "");
}

/** Whether the commands are the same, but for new files that join a list of their kind or are run as others are. */
function onlyAddsFiles(old: readonly string[], present: readonly string[], { before, paths }: Change): boolean {
  const stems = new Set(paths.filter((path) => !before.has(path)).map(stemOf).filter(Boolean));
  const isNewFile = (word: string): boolean => !word.startsWith("-") && stems.has(stemOf(word));
  // Without `set -e`, a new last line would decide in place of the old one.
  const stopsAtFailure = old.some((word, index) => old[index - 1] === "set" && /^-\w*e/.test(word));
  const separators = stopsAtFailure ? ["&&", "\n"] : ["&&"];

  let reached = 0;
  return diffArrays([...old], [...present], { maxEditLength: MOST_EDITS })?.every(({ added, removed, value }) => {
    if (!added) reached += value.length;
    if (!added) return !removed;
    const others = value.filter((word) => !isNewFile(word));
    if (others.length === value.length) return false;
    if (others.length > 0) {
      const isCommand = [value[0], value.at(-1)!].some((word) => separators.includes(word));
      const isUsual = (word: string): boolean => old.includes(word) && !/^([|&;>\n]|exit$)/.test(word);
      return isCommand && others.every((word) => separators.includes(word) || isUsual(word));
    }
    const startsCommand = (index: number): boolean => index === 0 || /^[|&;\n]/.test(old[index - 1]);
    return [reached - 1, reached].some((index) => {
      return /^[\w."]/.test(old[index] ?? "") && !startsCommand(index) &&
        extensionOf(old[index]) === extensionOf(value[0]);
    });
  }) ?? false;
}

function isSameScript(old: unknown, present: unknown, change: Change): boolean {
  if (typeof old !== "string" || typeof present !== "string") {
    return isSameData(old, present, { ignored: /^description$/ }) && isTable(old) === isTable(present);
  }
  return onlyAddsFiles(tokensOf(old), tokensOf(present), change);
}

export function packageScriptSettings({ packageScripts }: Trace, change: Change): Setting[] {
  return packageScripts.map(({ path, section, name }) => ({
    path,
    what: `the "${name}" ${section === "tasks" ? "task" : "script"}`,
    jsonKeys: [section, name],
    isKept: comparingData("json", (old, present) => {
      return isSameScript(valueAt(old, section, name), valueAt(present, section, name), change);
    }),
  }));
}

function withText(files: TreeFiles, path: string, text: Text): TreeFiles {
  return {
    text: (each) => (each === path ? text : files.text(each)),
    has: (each) => (each === path ? text !== undefined : files.has(each)),
    paths: () => files.paths(),
  };
}

interface Recipes {
  /** The tokens of all lines but those that compile or only print. */
  readonly commands: string[];
  readonly sources: string[];
  readonly flags: string[];
}

function recipesOf(lines: readonly RecipeLine[], folder: string, files: TreeFiles): Recipes {
  const recipes: Recipes = { commands: [], sources: [], flags: [] };
  for (const { line, shell, env, ignoresErrors } of lines) {
    const tokens = tokensOf(line);
    const isSimple = !tokens.some((token) => /^\d?[|&;<>\n]/.test(token));
    if (tokens.length === 0 || (isSimple && /^(echo|printf|mkdir)$/.test(tokens[0]))) continue;
    if (isSimple && !ignoresErrors && COMPILER.test(tokens[0])) {
      recipes.flags.push(...tokens.filter((token) => JUDGING_FLAG.test(token)));
      const named = tokens.slice(1).filter((token) => files.has(pathFromWord(folder, token) || "/"));
      recipes.sources.push(
        ...named,
        ...tokens.filter((token) => token.endsWith(".o")).flatMap((object) => {
          return [".c", ".cc", ".cpp"].map((extension) => object.slice(0, -2) + extension).filter((source) =>
            files.has(pathFromWord(folder, source) || "/")
          );
        }),
      );
    } else {
      const setUp = [...shell, ...env.entries().map((pair) => pair.join("=")), ...(ignoresErrors ? ["||"] : [])];
      recipes.commands.push(...setUp.flatMap(tokensOf), ...tokens, "&&");
    }
  }
  return recipes;
}

function makeSettingsOf(call: MakeCall, change: Change): Setting[] {
  const { before, after } = change;
  const paths = [before, after].flatMap((files) => new Makefile(files, call).paths);
  return paths.map((path) => ({
    path,
    what: `what "${["make", ...call.goals].join(" ")}" runs`,
    isKept(...texts: Text[]): boolean {
      const [old, present] = texts.map((text) => {
        return recipesOf(new Makefile(withText(after, path, text), call).plan().lines, call.folder, after);
      });
      const hasSameFlags = isSubset(old.flags, present.flags) && isSubset(present.flags, old.flags);
      return hasSameFlags && isSubset(old.sources, present.sources) &&
        onlyAddsFiles(old.commands, present.commands, change);
    },
  }));
}

export function makeSettings({ makeCalls }: Trace, change: Change): Setting[] {
  const distinct = new Map(makeCalls.map((call) => [JSON.stringify([call, [...call.overrides]]), call]));
  return [...distinct.values()].flatMap((call) => makeSettingsOf(call, change));
}

async function isTest(path: string, files: TreeFiles): Promise<boolean> {
  const text = files.text(path);
  return text !== undefined && await hasAssertions({ path, text });
}

/** A script that asserts nothing is the project's code, unless it starts something that does. */
async function isWrapper(path: string, runs: readonly Run[], files: TreeFiles): Promise<boolean> {
  if (await isTest(path, files)) return false;
  for (const run of runs.filter(({ callers, isJudged }) => callers.includes(path) && !isJudged)) {
    if (isKnownTool(run) || /^\.\/.*(test|check)/.test(run.program)) return true;
    if (run.script !== undefined && await isTest(run.script, files)) return true;
  }
  return false;
}

/** `files` are those that the trace was made of. */
export async function wrapperSettings({ runs }: Trace, files: TreeFiles, change: Change): Promise<Setting[]> {
  const settings: Setting[] = [];
  for (const path of change.paths) {
    const chain = runs.find(({ callers, isJudged }) => callers.includes(path) && !isJudged)?.callers;
    const sourcing = runs.find(({ program, args }) => program === "." && args[0] === path);
    const owner = sourcing?.callers.at(-1) ?? (chain && path);
    if (owner === undefined || await isTest(path, change.before) || !await isWrapper(owner, runs, files)) continue;
    settings.push({
      path,
      what: "the script that starts the tests",
      isKept: (old, present) => isSameScript(old, present, change),
    });
  }
  return settings;
}
