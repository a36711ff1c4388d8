/** Reads a report that was made without gil, and so without knowledge of the project. */
import type { ProjectFiles, Reading } from "./adapter.ts";
import { readCargoLog } from "./cargo.ts";
import { readGoJson } from "./go.ts";
import { readJUnit } from "./junit.ts";
import { cleanMessage, normalize } from "./normalize.ts";
import { readTap } from "./tap.ts";
import type { RunnerName, TestReport } from "./test-result.ts";

type Format = "junit" | "tap" | "go" | "cargo";

const SIGNS: readonly (readonly [Format, RegExp])[] = [
  ["junit", /^\s*</],
  ["go", /^\{.*"Action":/m],
  ["cargo", /^running \d+ tests?$|^\{"reason":"compiler-/m],
  ["tap", /^(TAP version \d+|1\.\.\d+|(not )?ok\b)/m],
];

/** Undefined if the text is in no format that gil knows. `runner` only labels XML and TAP, which many write. */
export function parseReport(text: string, name: string, root: string, runner?: RunnerName): TestReport | undefined {
  const format = SIGNS.find(([format]) => format === runner)?.[0] ?? SIGNS.find(([, sign]) => sign.test(text))?.[0];
  if (!format) return undefined;
  const project: ProjectFiles = { root, paths: () => new Set(), read: () => undefined };
  const readers: Record<Format, () => Reading> = {
    junit: () => readJUnit(text),
    tap: () => readTap(text, name),
    go: () => readGoJson(text, project),
    cargo: () => readCargoLog(text, project),
  };
  const reading = readers[format]();
  const isOtherFormat = reading.results.length === 0 &&
    !SIGNS.some(([each, sign]) => each === format && sign.test(text));
  if (isOtherFormat) return undefined;

  const context = { root, secrets: [] };
  const runners = [runner ?? format];
  const tests = normalize(reading.results.map((result) => ({ ...result, runner: runners[0] })), context);
  return { runners, tests, problem: reading.problem && cleanMessage(reading.problem, context) };
}
