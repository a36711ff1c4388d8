/** Runs real test runners on a small project, in the real sandbox. */
import assert from "node:assert/strict";
import { project } from "../../support/project.ts";
import { SandboxRunner } from "../../support/sandbox.ts";

/** `prepare` gets the project before its files are stored. */
export async function trial(files, prepare = () => {}) {
  const resources = new AsyncDisposableStack();
  const p = resources.use(project(files));
  await prepare(p);
  const bench = resources.use(new SandboxRunner(p));
  const tree = await bench.capture();

  /** `outcomes` has each test's status by its id, or for a failure its kind. */
  async function run(script, tests = {}, kind = "overlay", options = {}) {
    const executed = await bench.run(kind, tree, script, {
      tests,
      writable: undefined,
      timeoutMs: 180_000,
      ...options,
    });
    const report = executed.testReport;
    const byId = new Map(report.tests.map((test) => [test.id, test]));
    const output = executed.stdout.text + executed.stderr.text;
    const outcomes = Object.fromEntries(report.tests.map(({ id, status, failure }) => [id, failure?.kind ?? status]));
    return {
      ...executed,
      ...report,
      output,
      outcomes,
      test: (id) => byId.get(id) ?? assert.fail(`${id} is not among ${[...byId.keys()]}\n${output}`),
      /** The report is whole, and has exactly these outcomes. */
      expect(expected) {
        assert.deepEqual({ problem: report.problem, outcomes }, { problem: undefined, outcomes: expected });
      },
    };
  }
  return { p, bench, tree, run, [Symbol.asyncDispose]: () => resources.disposeAsync() };
}

export function wholeUnit(runner, unit) {
  return { id: unit, runner, unit, title: [] };
}

/** A test of some other runner than the one under trial. */
export const ELSEWHERE = wholeUnit("ctest", "elsewhere");
