/** What gil needs to know of one test runner. */
import type { Failure, RunnerName, TestRef, TestResult } from "./test-result.ts";

/** The files that the command started with. */
export interface ProjectFiles {
  /** Where the process sees them. */
  readonly root: string;
  /** Every file, from the root. The first call reads the whole tree. */
  paths(): ReadonlySet<string>;
  read(path: string): string | undefined;
}

export type Outcome =
  | { readonly status: Exclude<TestResult["status"], "failed"> }
  | { readonly status: "failed"; readonly failure: Failure };

/** A result as its runner gave it: with no id, and with paths that may be absolute. */
export type RawResult = Pick<TestRef, "unit" | "file" | "title"> & Outcome;

/** What one start of a runner reported. */
export interface Reading {
  readonly results: readonly RawResult[];
  /** Finishes a sentence that starts with the runner's name. */
  readonly problem?: string;
  readonly stoppedEarly?: boolean;
}

/** One start of a runner, or one report file. */
export interface Run extends Reading {
  readonly runner: RunnerName;
  /** What to call it in a problem. By default the runner's name. */
  readonly label?: string;
}

/** The folder that a script filled during one start of a runner. */
export interface RunFolder {
  names(): string[];
  read(name: string): string | undefined;
}

export interface Adapter {
  /** What makes the runner report: each script's text, by its path in gil's folder. */
  readonly scripts: Readonly<Record<string, string>>;
  /** Scripts that go in front of commands, by the command's name. One is left out if its command is not installed. */
  readonly wrappers: Readonly<Record<string, string>>;
  /** What tells the scripts to run only these tests: each file's text, by its name in `only/`. */
  select(tests: readonly TestRef[], project: ProjectFiles): Record<string, string>;
  read(run: RunFolder, project: ProjectFiles): Reading;
}

export const UNFINISHED = "started and did not finish";

export function failed(kind: Failure["kind"], message: string): Outcome {
  return { status: "failed", failure: { kind, message } };
}

/** Linux allows 128 KiB in one argument. */
const LONGEST_ARGUMENT = 30_000;

/** Empty, which narrows nothing, if the text cannot be passed as one argument. */
export function asArgument(text: string): string {
  return text.length > LONGEST_ARGUMENT || /[\0\n]/.test(text) ? "" : text;
}

/** A regular expression for the tests' outermost names, in the syntax that Go, Rust and CMake share. */
export function outermostNamesPattern(tests: readonly TestRef[]): string {
  if (tests.some(({ title }) => title.length === 0)) return "";
  const names = new Set(tests.map(({ title }) => title[0].replace(/[\\^$.|?*+()[\]{}]/g, "\\$&")));
  return asArgument(`^(${[...names].join("|")})$`);
}

export function asLines(items: Iterable<string>): string {
  return Array.from(new Set(items), (item) => `${item}\n`).join("");
}
