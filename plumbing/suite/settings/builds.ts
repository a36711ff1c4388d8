/** The parts of Cargo's, Maven's, Gradle's and CMake's files that are about tests. The rest of each is a list of sources and dependencies. */
import type { Element } from "@xmldom/xmldom";
import { canonical, isTable, stringsIn, type Table, tableAt, valueAt } from "../../base/config-formats.ts";
import { childPath } from "../../store/tree.ts";
import type { TreeFiles } from "../../store/tree-files.ts";
import { isSameData, isSubset, type Text } from "./setting.ts";

/** The keys with these names, at any depth, each with the keys above it. */
export function keysNamed(table: Table, names: RegExp): Table {
  return Object.fromEntries(
    Object.entries(table).map(([key, value]) => {
      return [key, names.test(key) ? value : isTable(value) ? keysNamed(value, names) : undefined];
    }),
  );
}

export const CARGO_PROFILE_KEYS = /^(overflow-checks|debug-assertions)$/;

export function keepsCargoTests(
  old: Table,
  present: Table,
  folder: string,
  before: TreeFiles,
  after: TreeFiles,
): boolean {
  const switches = (manifest: Table): Table => ({
    package: keysNamed(tableAt(manifest, "package"), /^autotests$/),
    lib: keysNamed(tableAt(manifest, "lib"), /^(test|doctest|harness)$/),
    profile: keysNamed(tableAt(manifest, "profile"), CARGO_PROFILE_KEYS),
    members: valueAt(manifest, "workspace", "default-members"),
    bins: [manifest.bin].flat().filter(isTable).filter((bin) => "test" in bin || "harness" in bin)
      .map((bin) => keysNamed(bin, /^(name|test|harness)$/)),
  });
  // A target or a member that comes or goes with its files is no change of settings.
  const isInBoth = (path: string): boolean => [before, after].every((files) => files.has(childPath(folder, path)));
  const targets = (manifest: Table): Table[] =>
    [manifest.test].flat().filter(isTable).filter(({ name, path }) => {
      return [...stringsIn(path), `tests/${name}.rs`, `tests/${name}/main.rs`].some(isInBoth);
    }).filter((target) => Object.keys(target).length > 1);
  const members = (manifest: Table): string[] => stringsIn(valueAt(manifest, "workspace", "members"));
  const hasPattern = members(present).some((member) => member.includes("*"));

  return isSameData(switches(old), switches(present), { growing: /^members$/ }) &&
    isSubset(targets(old), targets(present)) && isSubset(targets(present), targets(old)) &&
    (hasPattern || isSubset(members(old).filter(isInBoth), members(present)));
}

const TEST_PROPERTY =
  /^(skip\w*Tests?|skipITs|maven\.test\..*|(surefire|failsafe)\..*|test|groups|excludedGroups|argLine|testFailureIgnore|enableAssertions)$/;
const TEST_ELEMENT = /^(testSourceDirectory|testExcludes|testIncludes)$/;

export function childrenOf(parent: Element): Element[] {
  return [...parent.childNodes].filter((node): node is Element => node.nodeType === node.ELEMENT_NODE);
}

function outlineOf(element: Element): string {
  const children = childrenOf(element).map(outlineOf).sort();
  return `${element.tagName}(${children.length > 0 ? children : element.textContent?.trim().replace(/\s+/g, " ")})`;
}

function pomTestParts(element: Element): string[] {
  const children = childrenOf(element);
  if (TEST_ELEMENT.test(element.tagName)) return [outlineOf(element)];
  if (element.tagName === "properties") {
    return children.filter(({ tagName }) => TEST_PROPERTY.test(tagName) && !/version$/i.test(tagName)).map(outlineOf);
  }
  const artifact = children.find(({ tagName }) => tagName === "artifactId")?.textContent ?? "";
  if (element.tagName !== "plugin" || !/maven-(surefire|failsafe)-plugin/.test(artifact)) {
    return children.flatMap(pomTestParts);
  }
  return children.filter(({ tagName }) => tagName === "configuration" || tagName === "executions").map(outlineOf);
}

export async function keepsPomTests(...texts: Text[]): Promise<boolean> {
  // The XML library takes longer to load than a sandbox takes to start.
  const { DOMParser, ParseError } = (await import("@xmldom/xmldom")).default;
  const [old, present] = texts.map((text = "<project/>") => {
    try {
      return canonical(
        pomTestParts(new DOMParser({ onError: () => {} }).parseFromString(text, "text/xml").documentElement!).sort(),
      );
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      return text;
    }
  });
  return old === present;
}

const GRADLE_TOKEN = /\/\/.*|\/\*[^]*?\*\/|"""[^]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\n|\S/g;
const GRADLE_TEST = /^(test|Test|"test"|excludedTaskNames)$/;
const GRADLE_OTHER =
  /^(dependencies|testLogging|reports|maxParallelForks|maxHeapSize|finalizedBy|dependsOn|import|description|group)$/;

/** The statements that name the `test` task or the `Test` type, and all in the blocks that they open. */
function gradleTestParts(text: string = ""): string[] {
  const parts: string[] = [];
  const blocks: ("test" | "other" | undefined)[] = [];
  let statement: string[] = [];
  for (const token of [...text.match(GRADLE_TOKEN) ?? [], "\n"]) {
    if (/^\/[/*]/.test(token)) continue;
    if (!"{};\n".includes(token)) {
      if (!"()".includes(token)) statement.push(token.replaceAll("'", '"'));
      continue;
    }
    const isOther = blocks.includes("other") || statement.some((word) => GRADLE_OTHER.test(word));
    const isTest = blocks.includes("test") || statement.some((word) => GRADLE_TEST.test(word));
    const onlyOpens = token === "{" && !blocks.includes("test");
    if (isTest && !isOther && !onlyOpens && statement.length > 0) parts.push(statement.join(" "));
    if (token === "{") blocks.push(isOther ? "other" : isTest ? "test" : undefined);
    if (token === "}") blocks.pop();
    statement = [];
  }
  return parts;
}

export function keepsGradleTests(old: Text, present: Text): boolean {
  return canonical(gradleTestParts(old)) === canonical(gradleTestParts(present));
}

const CMAKE_TOKEN = /#\[(=*)\[[^]*?\]\1\]|#.*|"(?:\\[^]|[^"\\])*"|[()]|[^\s()#"]+/g;

/** Each command as its name in lower case, then its arguments. */
function cmakeCommands(text: string = ""): string[][] {
  const commands: string[][] = [];
  let depth = 0;
  for (const token of text.match(CMAKE_TOKEN) ?? []) {
    if (token === "(" || token === ")") depth += token === "(" ? 1 : -1;
    else if (token.startsWith("#")) continue;
    else if (depth <= 0) commands.push([token.toLowerCase()]);
    else commands.at(-1)?.push(token.replace(/^"|"$/g, ""));
  }
  return commands;
}

export function keepsCmakeTests(oldText: Text, presentText: Text): boolean {
  const [old, present] = [oldText, presentText].map(cmakeCommands);
  const registered = (commands: string[][]): string[][] =>
    commands.filter(([name]) => /^(add_test|enable_testing|\w+_discover_tests)$/.test(name));
  const namesIn = (commands: string[][]): Set<string> =>
    new Set(
      commands.flatMap(([name, first, second]) => (name !== "add_test" ? [] : first === "NAME" ? second : first)),
    );
  const added = namesIn(present).difference(namesIn(old));

  const judging = (commands: string[][]): string[] =>
    commands.flatMap(([name, ...args]) => {
      const switches = args.filter((arg) => /NDEBUG|^CTEST_CUSTOM_TESTS_IGNORE$/.test(arg));
      if (name !== "set_tests_properties" && !(name === "set_property" && args[0] === "TEST")) return switches;
      const end = args.findIndex((arg) => /^(PROPERTIES|PROPERTY|APPEND)$/.test(arg));
      const tests = args.slice(name === "set_property" ? 1 : 0, end).filter((test) => !added.has(test));
      return tests.map((test) => `${test} ${args.slice(end)}`);
    }).sort();
  return isSubset(registered(old), registered(present)) && canonical(judging(old)) === canonical(judging(present));
}
