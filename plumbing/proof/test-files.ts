/** Tells tests and their data from the code that they test. */
import { matcher, TEST_PATTERNS } from "../checks/conventions.ts";
import { isCode } from "../source/files.ts";
import type { TreeFiles } from "../store/tree-files.ts";
import { nameOf } from "../store/tree.ts";
import type { Test } from "./test-run.ts";

/** Runners load these by themselves, with no test asking for them. */
export const isLoadedByRunner: (path: string) => boolean = matcher(["conftest.py", "__mocks__/"]);

const DATA = /\.(jsonl?|ya?ml|[ct]sv|xml|txt|out|dat|bin)$/i;
const isProjectSetting = matcher([
  "package*.json",
  "*config*.json",
  "deno.json",
  "pom.xml",
  "CMakeLists.txt",
  ".*",
  "requirements*",
]);

export interface TestFileClues {
  readonly before: TreeFiles;
  readonly after: TreeFiles;
  /** The tests that ran, on either side. */
  readonly tests: readonly Test[];
  /** The scripts that decide a check by testing something. */
  readonly scripts: readonly string[];
  readonly protect: readonly string[];
}

/** A doctest, and a test in Rust or in Vitest's in-source style, lies in the very file that it tests. */
function isInline({ runner, file, title }: Test, textOf: (path: string) => string): boolean {
  if (runner === "pytest" || runner === "unittest") {
    return title.length > 0 && !title.some((name) => /^test/i.test(name));
  }
  if (runner === "vitest") return textOf(file!).includes("import.meta.vitest");
  if (runner === "deno") return title.some((name) => /[$#]\d+-\d+/.test(name));
  return runner === "cargo" || runner === "ctest" || runner === "junit" || runner === "tap";
}

/** Those of `paths` that are tests, or that only tests use. */
export function testFilesAmong(paths: readonly string[], clues: TestFileClues): Set<string> {
  const { before, after } = clues;
  const textOf = (path: string): string => before.text(path) ?? after.text(path) ?? "";
  // Kept apart, so that a negated pattern in `protect` cannot take anything from the conventions.
  const matchers = [matcher(TEST_PATTERNS), matcher(clues.protect), isLoadedByRunner];
  const byFile = Map.groupBy(clues.tests, ({ file }) => file);
  const known = new Set(clues.scripts);
  const isTest = (path: string): boolean =>
    known.has(path) || matchers.some((matches) => matches(path)) ||
    (byFile.get(path)?.some((test) => !isInline(test, textOf)) ?? false);

  const data = paths.filter((path) => DATA.test(path) && !isProjectSetting(path) && !isTest(path));
  return new Set([...paths.filter(isTest), ...namedOnlyByTests(data, before, isTest)]);
}

/** The old files are asked, so that a change cannot take a file from the tests by mentioning it. */
function namedOnlyByTests(data: readonly string[], files: TreeFiles, isTest: (path: string) => boolean): string[] {
  if (data.length === 0) return [];
  const code = [...files.paths()].filter(isCode);
  const namedIn = (paths: readonly string[], wanted: readonly string[]): Set<string> => {
    const texts = wanted.length > 0 ? paths.values().map((path) => files.text(path) ?? "") : [].values();
    return new Set(texts.flatMap((text) => wanted.filter((path) => text.includes(nameOf(path)))));
  };
  const source = code.filter((path) => !isTest(path));
  // With no other code, the data is what the project is.
  const byTests = source.length > 0 ? [...namedIn(code.filter(isTest), data)] : [];
  const bySource = namedIn(source, byTests);
  return byTests.filter((path) => !bySource.has(path));
}
