/** CTest. A build folder can be anywhere, so the unit is the whole project. */
import { type Adapter, failed, outermostNamesPattern, type RawResult, type Reading } from "./adapter.ts";
import { failureKindOf } from "./failure-kind.ts";
import { readJUnit, type TestCase } from "./junit.ts";
import buildTool from "./scripts/cmake.sh" with { type: "text" };
import wrapper from "./scripts/ctest.sh" with { type: "text" };
import { withExitStatus } from "./wrapped.ts";

/** CMake's regular expressions have a fixed limit on their size. */
const LONGEST_PATTERN = 10_000;

function resultOf({ attributes: { name = "", status }, children }: TestCase): RawResult {
  const test = { unit: ".", title: [name] };
  const output = children.find((child) => child.name === "system-out")?.text ?? "";
  const reason = children.find((child) => child.name === "skipped")?.attributes.message ?? "";
  if (status === "run") return { ...test, status: "passed" };
  if (status === "disabled" || reason.startsWith("SKIP_")) return { ...test, status: "skipped" };
  // The XML also calls a test skipped when its program was not built, which CTest counts as a failure.
  if (status === "notrun") {
    return { ...test, ...failed(/executable/.test(reason) ? "load" : "error", output || reason) };
  }
  return { ...test, ...failed(failureKindOf(output), output) };
}

export const ctest: Adapter = {
  scripts: {},
  wrappers: { ctest: wrapper, cmake: buildTool, make: buildTool, ninja: buildTool },
  select(tests): Record<string, string> {
    const pattern = outermostNamesPattern(tests);
    return { "ctest.pattern": pattern.length > LONGEST_PATTERN ? "" : pattern };
  },
  read(run): Reading {
    const xml = run.read("report.xml");
    const stderr = run.read("stderr") ?? "";
    const hasNoTests = /No tests were found|No test configuration file/.test(stderr + run.read("stdout"));
    if (xml === undefined) return hasNoTests ? { results: [] } : { results: [], problem: "wrote no report" };
    return withExitStatus(readJUnit(xml, resultOf), run, stderr);
  },
};
