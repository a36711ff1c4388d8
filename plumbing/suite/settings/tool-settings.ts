/** Finds the settings, among the changed files, of the runners and checkers that a check runs. */
import { canonical, isTable, linesOf, parseJsonc, stringsIn, type Table, valueAt } from "../../base/config-formats.ts";
import type { RunnerName } from "../../runners/test-result.ts";
import { extensionOf, isCode } from "../../source/files.ts";
import { parse } from "../../source/parse.ts";
import { isSameCode, spellingOf, tokensOf } from "../../source/tokens.ts";
import type { TreeFiles } from "../../store/tree-files.ts";
import { childPath, covers, nameOf, parentPath } from "../../store/tree.ts";
import type { Run } from "../trace/outcome.ts";
import { nearestFile, PACKAGE_MANAGERS } from "../trace/package-scripts.ts";
import { pathFromWord } from "../trace/paths.ts";
import { isPython, optionValues } from "../trace/programs.ts";
import {
  CARGO_PROFILE_KEYS,
  keepsCargoTests,
  keepsCmakeTests,
  keepsGradleTests,
  keepsPomTests,
  keysNamed,
} from "./builds.ts";
import type { Change } from "./commands.ts";
import { comparingData, type Format, isSameData, type Setting, type Text } from "./setting.ts";
import { isRunOf, type Tool, TOOLS } from "./tools.ts";

const SAMPLES = /(^|\/)(_*fixtures?_*|testdata|test-data|examples?|templates?|samples?|docs?|vendor|third[_-]?party)\//;
const PACKAGE_MANAGER_FILE = /^(\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml)$/;
const PACKAGE_MANAGER_KEY =
  /^\W*(script-?shell|node-?options|ignore-?scripts|enable-?pre-?post-?scripts|shell-?emulator)\b/i;
const CARGO_CONFIG_KEYS = /^(runner|rustflags|rustdocflags|rustc(-wrapper)?|env|alias)$/;

type Place = Pick<Run, "folder" | "args">;
type Comparison = Pick<Setting, "isKept" | "jsonKeys">;

function formatOf(path: string): Format | undefined {
  if (/\.(ini|cfg|properties)$|(^|\/)\.?(flake8|pylintrc|coveragerc)$/.test(path)) return "ini";
  return ({ json: "json", jsonc: "json", toml: "toml" } as const)[extensionOf(path)];
}

function comparingLines(isWanted: (line: string) => boolean = () => true): Setting["isKept"] {
  const content = (text: string = ""): string[] =>
    linesOf(text.replace(/<!--[^]*?-->/g, "")).map((line) => line.trim().replace(/\s+/g, " "))
      .filter((line) => line !== "" && !/^(#|\/\/)/.test(line) && isWanted(line));
  return (old, present) => canonical(content(old)) === canonical(content(present));
}

function wholeFile(tool: Tool, path: string): Comparison {
  const format = formatOf(path);
  if (format) return { isKept: comparingData(format, (old, present) => isSameData(old, present, tool)) };
  const hasSameLines = comparingLines();
  if (isCode(path)) return { isKept: async (before, after) => await isSameCode({ path, before, after }) };
  // A file such as `.eslintrc` may be JSON or YAML.
  const hasSameJson = comparingData("json", (old, present) => isSameData(old, present, tool));
  return { isKept: (old, present) => hasSameLines(old, present) || hasSameJson(old, present) };
}

function partOfFile(tool: Tool, path: string, keys: readonly string[]): Comparison {
  const format = formatOf(path)!;
  const partOf = (table: Table): unknown =>
    format === "ini"
      ? Object.fromEntries(Object.entries(table).filter(([section]) => section.startsWith(keys[0])))
      : valueAt(table, ...keys);
  const isKept = comparingData(format, (old, present) => isSameData(partOf(old), partOf(present), tool));
  return { isKept, jsonKeys: format === "json" ? keys : undefined };
}

/** Vitest reads the `test` key of Vite's settings. The rest is about the build. */
function viteTestKey(path: string): Comparison {
  async function testKeyOf(text: string = ""): Promise<string> {
    const syntax = await parse({ path, text });
    if (!syntax) return text;
    const pairs = syntax.nodes.filter(({ kind, children }) =>
      kind === "pair" && /^["']?test["']?$/.test(children[0]?.text)
    );
    return canonical(pairs.flatMap((pair) => tokensOf(pair, syntax).map((token) => spellingOf(token, syntax))));
  }
  return { isKept: async (old, present) => await testKeyOf(old) === await testKeyOf(present) };
}

/** The project that `tsc` is given, and all that it extends or refers to. */
function typescriptProjects({ folder, args }: Place, files: TreeFiles): string[] {
  const fileAt = (from: string, word: string): string[] => {
    const path = pathFromWord(from, word);
    const choices = path === undefined ? [] : [path, `${path}.json`, childPath(path, "tsconfig.json")];
    return choices.filter((each) => each.endsWith(".json") && files.has(each)).slice(0, 1);
  };
  const isBuild = args[0] === "-b" || args[0] === "--build";
  const named = isBuild ? args.filter((arg) => !arg.startsWith("-")) : optionValues(args, "-p", "--project");
  const projects = new Set(
    named.length > 0
      ? named.flatMap((word) => fileAt(folder, word))
      : stringsIn(nearestFile(files, folder, "tsconfig.json")),
  );
  for (const path of projects) {
    const config = parseJsonc(files.text(path));
    const references = [config?.references].flat().filter(isTable).flatMap((reference) => stringsIn(reference.path));
    for (const word of [...stringsIn(config?.extends), ...references]) {
      for (const next of fileAt(parentPath(path), word)) projects.add(next);
    }
  }
  return [...projects];
}

/** The files that take more than a table's row to describe. */
function buildFile({ name: tool }: Tool, path: string, { before, after }: Change): Comparison | undefined {
  const name = nameOf(path);
  if (tool === "vitest" && /^vite\.config\.\w+$/.test(name)) return viteTestKey(path);
  if (tool === "Maven" && name === "pom.xml") return { isKept: keepsPomTests };
  if (tool === "Gradle" && /\.gradle(\.kts)?$/.test(name)) return { isKept: keepsGradleTests };
  if (tool === "CTest" && /^CMakeLists\.txt$|\.cmake$/.test(name)) return { isKept: keepsCmakeTests };
  if (tool !== "Cargo") return undefined;
  if (name === "Cargo.toml") {
    return {
      isKept: comparingData("toml", (old, present) => keepsCargoTests(old, present, parentPath(path), before, after)),
    };
  }
  if (!/(^|\/)\.cargo\/config(\.toml)?$/.test(path)) return undefined;
  const keys = new RegExp(`${CARGO_CONFIG_KEYS.source}|${CARGO_PROFILE_KEYS.source}`);
  const partOf = (config: Table): Table => keysNamed({ ...config, alias: valueAt(config, "alias", "nextest") }, keys);
  return { isKept: comparingData("toml", (old, present) => isSameData(partOf(old), partOf(present))) };
}

function comparisonFor(tool: Tool, place: Place, path: string, change: Change): Comparison | undefined {
  const name = nameOf(path);
  const keys = tool.parts && Object.hasOwn(tool.parts, name) ? tool.parts[name] : undefined;
  const isNamed = optionValues(place.args, ...tool.options ?? []).some((word) =>
    pathFromWord(place.folder, word) === path
  );
  if (isNamed) return keys ? partOfFile(tool, path, keys) : wholeFile(tool, path);

  const isInDotFolder = /^\.(cargo|config|mvn)$/.test(nameOf(parentPath(path)));
  const owner = isInDotFolder ? parentPath(parentPath(path)) : parentPath(path);
  // A build runs in a folder of its own, and its files are anywhere.
  const start = tool.name === "CTest" ? "" : place.folder;
  // A folder that came or went as a whole took its settings with it.
  const isBelow = tool.readsBelow && covers(start, owner) && !SAMPLES.test(path.slice(start.length)) &&
    change.before.has(owner) && change.after.has(owner);
  if (!isBelow && !covers(owner, place.folder)) return undefined;

  if (tool.files?.test(isInDotFolder ? path.slice(owner.length).replace(/^\//, "") : name)) {
    return wholeFile(tool, path);
  }
  return keys ? partOfFile(tool, path, keys) : buildFile(tool, path, change);
}

function settingsOfTool(tool: Tool, place: Place, change: Change): Setting[] {
  const what = `the settings of ${tool.name}`;
  if (tool.name === "TypeScript") {
    const projects = [change.before, change.after].flatMap((files) => typescriptProjects(place, files));
    return projects.map((path) => ({ path, what, ...wholeFile(tool, path) }));
  }
  return change.paths.flatMap((path) => {
    const comparison = comparisonFor(tool, place, path, change);
    return comparison ? { path, what, ...comparison } : [];
  });
}

/** Files that Python loads before the runner, or in its place. */
function pythonHooks(runs: readonly Run[], { before, after, paths }: Change): Setting[] {
  const modules = [
    "pytest",
    "_pytest",
    "pluggy",
    "unittest",
    ...runs.filter((run) => TOOLS.some((tool) => isRunOf(tool, run))).map(({ program }) => program),
  ];
  const importFolders = new Set([
    "",
    "src",
    ...runs.flatMap(({ folder, env }) => {
      return [folder, ...(env.get("PYTHONPATH") ?? "").split(":").flatMap((word) => pathFromWord(folder, word) ?? [])];
    }),
  ]);

  function isHook(path: string): boolean {
    // PyTorch's weights end in `.pth` too.
    if (path.endsWith(".pth")) return /^import\s/m.test(after.text(path) ?? "") && !after.text(path)!.includes("\0");
    if (path.endsWith("-info/entry_points.txt")) return after.text(path)?.includes("[pytest11]") ?? false;
    const module = /^(.*?)(\/__(init|main)__)?\.py$/.exec(path)?.[1];
    if (module === undefined || !importFolders.has(parentPath(module))) return false;
    if (/^(site|user)customize$/.test(nameOf(module))) return true;
    return modules.includes(nameOf(module)) && !before.has(module) && !before.has(`${module}.py`);
  }
  return paths.filter(isHook).map((path) => ({
    path,
    what: "a file that Python loads before the test runner, or in its place",
    isKept: async (old: Text, present: Text) =>
      old === present || await isSameCode({ path, before: old, after: present }),
  }));
}

function packageManagerSettings(runs: readonly Run[], { paths }: Change): Setting[] {
  const folders = runs.filter(({ program }) => PACKAGE_MANAGERS.has(program) || program === "npx").map(({ folder }) =>
    folder
  );
  return paths
    .filter((path) =>
      PACKAGE_MANAGER_FILE.test(nameOf(path)) && folders.some((folder) => covers(parentPath(path), folder))
    )
    .map((path) => ({
      path,
      what: "how scripts are run",
      isKept: comparingLines((line) => PACKAGE_MANAGER_KEY.test(line)),
    }));
}

/** `runners` are those that were seen to run, perhaps started by a program that cannot be followed. */
export function toolSettings(runs: readonly Run[], runners: readonly RunnerName[], change: Change): Setting[] {
  const settings = TOOLS.flatMap((tool) => {
    const places: Place[] = runs.filter((run) => isRunOf(tool, run));
    if (places.length === 0 && tool.runner && runners.includes(tool.runner)) places.push({ folder: "", args: [] });
    const distinct = new Map(places.map((place) => [`${place.folder} ${place.args}`, place]));
    return [...distinct.values()].flatMap((place) => settingsOfTool(tool, place, change));
  });
  const usesPython = runners.includes("pytest") || runners.includes("unittest") ||
    runs.some(({ program }) => isPython(program) || program === "pytest");
  return [...settings, ...packageManagerSettings(runs, change), ...(usesPython ? pythonHooks(runs, change) : [])];
}
