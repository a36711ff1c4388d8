/** What gil knows of single tests, whichever runner ran them. */

/** `junit` and `tap` stand for any runner whose report the project's `gil.toml` names. */
export const RUNNER_NAMES = [
  ...["pytest", "unittest", "node", "jest", "vitest", "mocha", "deno"],
  ...["go", "cargo", "surefire", "gradle", "ctest", "junit", "tap"],
] as const;

export type RunnerName = typeof RUNNER_NAMES[number];

/** Enough to find a test, and to run it again. */
export interface TestRef {
  /** Unique in a report, and the same on any tree that has this test: `tests/test_dates.py::test_dotted`. */
  readonly id: string;
  readonly runner: RunnerName;
  /** What loads or compiles as a whole, from the project's root: a test file, a Go package, a Cargo target, a module. */
  readonly unit: string;
  /** The source file that defines it, from the project's root, where that is known. */
  readonly file?: string;
  /** Its names from the outermost group inwards, without the file. Empty when the result is of the whole unit. */
  readonly title: readonly string[];
}

/**
 * `assertion`: the test compared something, and it was wrong. `load`: it could not be loaded or compiled, or it used a
 * name that does not exist. `error`: it ended in any other way, such as an exception or a time limit.
 */
export type FailureKind = "assertion" | "load" | "error";

export interface Failure {
  readonly kind: FailureKind;
  /** The test's own message. */
  readonly message: string;
}

export type TestResult =
  & TestRef
  & ({ readonly status: "passed" | "skipped" | "expected-failure" } | {
    readonly status: "failed";
    readonly failure: Failure;
  });

/** What the runners in one process reported. */
export interface TestReport {
  /** Those that started, even if they ran no test. Empty when the command ran none that gil knows. */
  readonly runners: readonly RunnerName[];
  readonly tests: readonly TestResult[];
  /** Present when a runner's report is missing, cut short or malformed. `tests` then has what could be read. */
  readonly problem?: string;
  /**
   * A runner left tests out after a failure: the project told it to (`-x`, `--bail`), or it cannot go on past a unit
   * that does not compile. Nothing is known of a test that is absent from such a report.
   */
  readonly stoppedEarly?: true;
}

export interface TestRequest {
  /** Patterns for the JUnit XML or TAP files that the command writes, from the project's root. */
  readonly reports?: readonly string[];
  /** Runs these tests, or as few more as their runner allows. One that the tree lacks is no error. */
  readonly only?: readonly TestRef[];
}

/** Whether `only` narrows a command to this test. If it cannot for one of its tests, the whole command runs. */
export function canRunAlone({ runner }: TestRef): boolean {
  return runner !== "junit" && runner !== "tap";
}
