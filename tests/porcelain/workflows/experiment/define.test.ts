import assert from "node:assert/strict";
import { BROKEN, CHECK, startedLibraryProject } from "../../../support/experiments.ts";

Deno.test("Define is refused for a check that could never work", async () => {
  using p = await startedLibraryProject({ ...BROKEN, "ok.sh": "true" });
  const cases = [
    [{ check: "npn test" }, /could not be run \(exit 127\)[^]*npn: command not found/],
    [{ check: "sh ./ok.sh && npn test" }, /npn: command not found/],
    [{ check: "/no/such/program" }, /could not be run/],
    [{ check: "echo 'unclosed" }, /unexpected EOF/],
    [{ check: ["for file in *; do", "done"] }, /syntax error/],
    [{ check: "sleep 60", timeout: "200ms" }, /timed out after 200ms/],
  ];
  for (const [terms, cause] of cases) {
    assert.match((await p.refusal("check-cannot-run", () => p.define(terms))).message, cause);
  }
});

Deno.test("Define takes a script that is yet to be written, and a program that crashes", async () => {
  using p = await startedLibraryProject();
  const { step, checks } = await p.define({
    check: ["./scripts/dates.sh", "bash check_dates.sh", "TZ=UTC bin/dates 2>/dev/null", "kill -SEGV $$"],
  });
  assert.deepEqual([step.kind, step.status], ["verify", "open"]);
  assert.deepEqual(checks.checks.map(({ passed }) => passed), [false, false, false, false]);
});

Deno.test("terms that would not do what they seem to are refused", async () => {
  using p = await startedLibraryProject();
  const cases = [
    [{ check: ["cd web", "npm test"] }, /"cd web", which checks nothing/],
    [{ check: ["export TZ=UTC", CHECK] }, /checks nothing/],
    [{ check: "# to do" }, /checks nothing/],
    [{ check: ["npm test \\", "--all"] }, /ends in \\/],
    [{ check: CHECK, protect: "!tests/" }, /can only add paths/],
    [{ check: CHECK, timeout: "soon" }, /must be a duration/],
    [{ timeout: "5s" }, /timeout needs a check/],
    [{ target: "<= 3" }, /target needs a measure/],
    [{ measure: "cat size", target: "small" }, /such as <= 120/],
    [{ check: CHECK, unprotect: "tests/" }, /unprotect belongs to Synthesis/],
  ];
  for (const [terms, cause] of cases) {
    assert.match((await p.refusal("bad-report", () => p.define(terms))).message, cause);
  }
});
