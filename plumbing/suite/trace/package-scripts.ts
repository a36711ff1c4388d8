/** Works out which scripts of `package.json`, or tasks of `deno.json`, a command runs. */
import { parseJsonc, stringsIn, tableAt, valueAt } from "../../base/config-formats.ts";
import { shellWord } from "../../base/text.ts";
import type { TreeFiles } from "../../store/tree-files.ts";
import { ancestorsOf, childPath, nameOf, parentPath } from "../../store/tree.ts";
import { pathFromWord } from "./paths.ts";
import { afterOptions, optionValues } from "./programs.ts";

export const PACKAGE_MANAGERS: ReadonlySet<string> = new Set(["npm", "pnpm", "yarn", "bun"]);

const FOLDER_OPTIONS = ["--prefix", "-C", "--dir", "--cwd"];
const MEMBER_OPTIONS = ["--workspace", "--filter", "-F"];
const VALUED = [...FOLDER_OPTIONS, ...MEMBER_OPTIONS, "--loglevel", "--workspace-concurrency", "--config"].join(" ");
const NO_MEMBERS = /(^|\/)(fixtures?|__fixtures__|testdata|node_modules)\//;

export interface PackageScript {
  readonly path: string;
  readonly section: "scripts" | "tasks";
  readonly name: string;
  /** With the arguments that were passed on. */
  readonly line: string;
}

/** Scripts to run one after another, or a package's command such as the `jest` of `yarn jest`. */
export type PackageWork = { readonly scripts: readonly PackageScript[] } | {
  readonly command: readonly string[];
  readonly folder: string;
};

/** The file with one of these names that is in the folder, or nearest above it. */
export function nearestFile(files: TreeFiles, folder: string, ...names: readonly string[]): string | undefined {
  const folders = [folder, ...ancestorsOf(folder), ""];
  return folders.flatMap((each) => names.map((name) => childPath(each, name))).find((path) => files.has(path));
}

function scriptsIn(files: TreeFiles, path: string): Record<string, unknown> {
  return tableAt(parseJsonc(files.text(path)), "scripts");
}

function withArguments(line: string, args: readonly string[]): string {
  return [line, ...args.map(shellWord)].join(" ");
}

/** A script between its `pre` and `post` scripts. */
function lifecycleOf(files: TreeFiles, path: string, name: string, args: readonly string[]): PackageScript[] {
  const scripts = scriptsIn(files, path);
  if (typeof scripts[name] !== "string") return [];
  return [`pre${name}`, name, `post${name}`].flatMap((each) => {
    const line = scripts[each];
    if (typeof line !== "string") return [];
    return { path, section: "scripts", name: each, line: withArguments(line, each === name ? args : []) };
  });
}

/** The manifests of a workspace's members: those that the filters plainly name, or else all. */
export function workspaceMembers(files: TreeFiles, folder: string, filters: readonly string[] = []): string[] {
  const own = childPath(folder, "package.json");
  const all = [...files.paths()].filter((path) => {
    return nameOf(path) === "package.json" && path !== own && path.startsWith(childPath(folder, "")) &&
      !NO_MEMBERS.test(path);
  });
  const named = all.filter((path) =>
    filters.some((filter) => {
      return pathFromWord(folder, filter) === parentPath(path) || parseJsonc(files.text(path))?.name === filter;
    })
  );
  return named.length > 0 ? named : all;
}

function managerWork(files: TreeFiles, program: string, args: readonly string[], from: string): PackageWork {
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const folder = pathFromWord(from, optionValues(own, ...FOLDER_OPTIONS)[0] ?? "") ?? from;
  const filters = optionValues(own, ...MEMBER_OPTIONS, ...(program === "npm" ? ["-w"] : []));
  let isRecursive = own.some((arg) => /^(-r|--recursive|-ws|--workspaces)$/.test(arg));
  const skipOptions = (words: readonly string[]): readonly string[] =>
    afterOptions(words, program === "npm" ? `${VALUED} -w` : VALUED);

  let words = skipOptions(args);
  if (words[0] === "workspace") {
    filters.push(words[1]);
    words = words.slice(2);
  } else if (words[0] === "workspaces") {
    isRecursive = true;
    words = skipOptions(words.slice(words[1] === "foreach" ? 2 : 1));
  }
  if (/^(exec|x|dlx)$/.test(words[0])) return { command: skipOptions(words.slice(1)), folder };
  const isExplicit = words[0] === "run" || words[0] === "run-script";
  if (isExplicit) words = skipOptions(words.slice(1));

  const name = !isExplicit && (words[0] === "t" || words[0] === "tst") ? "test" : words[0];
  const isOwnCommand = program === "bun" ? name === "test" : program === "npm" && name !== "test" && name !== "start";
  if (name === undefined || (!isExplicit && (isOwnCommand || name === "install"))) return { scripts: [] };

  const passed = program === "npm" ? args.slice(own.length + 1) : words.slice(1).filter((word) => word !== "--");
  const manifests = isRecursive || filters.length > 0
    ? workspaceMembers(files, folder, filters)
    : stringsIn(nearestFile(files, folder, "package.json"));
  const scripts = manifests.flatMap((path) => lifecycleOf(files, path, name, passed));
  return scripts.length === 0 && (program === "pnpm" || program === "yarn") ? { command: words, folder } : { scripts };
}

/** The names that a pattern such as `test:*` matches. */
function matchingNames(names: readonly string[], pattern: string): string[] {
  const source = RegExp.escape(pattern).replace(/(\\\*){2,}/g, ".*").replaceAll("\\*", "[^:]*");
  return names.filter((name) => new RegExp(`^${source}$`).test(name));
}

function denoTasks(files: TreeFiles, [wanted = "", ...args]: readonly string[], folder: string): PackageScript[] {
  const path = nearestFile(files, folder, "deno.json", "deno.jsonc");
  const tasks = tableAt(path && parseJsonc(files.text(path)), "tasks");
  const chosen = matchingNames(Object.keys(tasks), wanted);
  const names = new Set(chosen);
  for (const name of names) for (const needed of stringsIn(valueAt(tasks, name, "dependencies"))) names.add(needed);

  return [...names].reverse().map((name) => {
    const [line = ""] = stringsIn([tasks[name], valueAt(tasks, name, "command")]);
    return { path: path!, section: "tasks", name, line: withArguments(line, chosen.includes(name) ? args : []) };
  });
}

/** Undefined for a command that is none of those that run scripts. */
export function packageWorkOf(
  files: TreeFiles,
  program: string,
  args: readonly string[],
  folder: string,
): PackageWork | undefined {
  if (PACKAGE_MANAGERS.has(program)) return managerWork(files, program, args, folder);
  const operands = args.filter((arg) => !arg.startsWith("-"));
  const named = (patterns: readonly string[]): PackageWork => {
    const path = nearestFile(files, folder, "package.json") ?? "package.json";
    const names = patterns.flatMap((word) => matchingNames(Object.keys(scriptsIn(files, path)), word.split(" ")[0]));
    return { scripts: names.flatMap((name) => lifecycleOf(files, path, name, [])) };
  };

  switch (program) {
    case "node":
      return args.includes("--run") ? named(optionValues(args, "--run")) : undefined;
    case "npm-run-all":
    case "npm-run-all2":
    case "run-s":
    case "run-p":
      return named(operands);
    case "turbo":
    case "lerna": {
      const members = workspaceMembers(files, folder);
      return { scripts: operands.flatMap((name) => members.flatMap((path) => lifecycleOf(files, path, name, []))) };
    }
    case "deno": {
      if (operands[0] !== "task") return undefined;
      const words = afterOptions(args.slice(args.indexOf("task") + 1), `${VALUED} -c`);
      const scripts = denoTasks(files, words, folder);
      return scripts.length > 0 ? { scripts } : named(words.slice(0, 1));
    }
  }
}
