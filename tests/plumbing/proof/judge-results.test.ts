import assert from "node:assert/strict";
import * as fc from "fast-check";
import { findingsOf } from "../../../plumbing/proof/judge-results.ts";
import { verdictOf } from "../../../plumbing/proof/proof.ts";
import { testRunOf } from "../../../plumbing/proof/test-run.ts";
import { seededRuns } from "../../support/sampling.ts";

const CHECK = { argv: ["pytest"] };
const CHANGE = {
  editedTests: [],
  addedTests: [],
  settings: [],
  deleted: [],
  written: ["a.py"],
  altersCode: true,
  manifests: [],
};
const STATUSES = { P: "passed", F: "failed", L: "failed", S: "skipped", X: "expected-failure" };

/** A run from a letter for each test by its name: passed, failed, failed to load, skipped, expected to fail, or "-" for absent. */
function run(letters, selection = null) {
  const tests = Object.entries(letters).filter(([, letter]) => letter !== "-").map(([id, letter]) => ({
    ...{ id, runner: "pytest", unit: "t.py", file: "t.py", title: [id], status: STATUSES[letter] },
    ...(STATUSES[letter] === "failed" && { failure: { kind: letter === "L" ? "load" : "assertion", message: "no" } }),
  }));
  const exitCode = tests.some(({ status }) => status === "failed") ? 1 : 0;
  const receipt = {
    ending: "exited",
    exitCode,
    signal: null,
    stdout: { text: "" },
    stderr: { text: "" },
    durationMs: 1,
  };
  return testRunOf(CHECK, {
    receipt,
    failure: exitCode ? "failed" : undefined,
    testReport: { runners: ["pytest"], tests },
  }, selection);
}

function observations(base, present, more = {}) {
  const observed = {
    check: CHECK,
    scripts: [],
    dependencies: "same",
    history: [],
    oldTests: [],
    renamed: new Map(),
    edited: new Set(),
  };
  const added = new Set([...present[0].tests.keys()].filter((id) => !base[0].tests.has(id)));
  const runs = { before: base[0], now: present[0], base, oldCode: base, present };
  return { change: CHANGE, doubts: [], checks: [{ ...observed, added, ...runs, ...more }] };
}

/** One test's letters on each side, the suite's first and then by itself, beside a test that always passes. */
function judged(before, now, more) {
  const runs = (letters) =>
    Array.from(letters, (t, index) => (index === 0 ? run({ t, steady: "P" }) : run({ t }, "t")));
  const findings = findingsOf(observations(runs(before), runs(now), more));
  const named = ["fixed", "broken", "stillFailing", "flaky"].filter((list) => findings[list].includes("t"));
  return [verdictOf(findings), ...named, ...findings.doubts.map(({ kind }) => kind)].join(" ");
}

Deno.test("a test's results on the two sides give its category", () => {
  const cases = [
    ["FFFFF", "PPPPP", "proven fixed"],
    ["FF", "PP", "proven fixed"],
    ["F", "P", "guarded"],
    ["LLLLL", "PPPPP", "guarded"],
    ["FFPFF", "PPPPP", "guarded flaky"],
    ["PPFPP", "FFFFF", "guarded flaky"],
    ["FFFFF", "PPFPP", "review unstable"],
    ["PPPPP", "FFPFF", "review unstable"],
    ["PPPPP", "FFFFF", "broken broken"],
    ["PPPPP", "FPPPP", "broken broken"],
    ["PFFFF", "FFFFF", "broken broken"],
    ["-", "F", "broken broken"],
    ["S", "F", "broken broken"],
    ["F", "F", "guarded stillFailing"],
    ["S", "P", "guarded"],
    ["S", "S", "guarded"],
    ...["P", "F"].flatMap((before) => ["S", "X", "-"].map((now) => [before, now, "review tests-lost"])),
  ];
  assert.deepEqual(cases.map(([before, now]) => [before, now, judged(before, now)]), cases);
});

Deno.test("a test that was ever unsteady on the old code is flaky, and a vacuous check can only break", () => {
  assert.equal(judged("PPPPP", "FFFFF", { history: [run({ t: "F" })] }), "guarded flaky");
  assert.equal(judged("FFFFF", "PPPPP", { history: [run({ t: "P" })] }), "guarded flaky");
  assert.equal(judged("FFFFF", "PPPPP", { vacuity: "cannot-fail" }), "claimed");
  assert.equal(judged("PPPPP", "FFFFF", { vacuity: "cannot-fail" }), "broken broken");
  assert.equal(judged("PPPPP", "FFFFF", { isReplaced: true }), "review checks-changed");
});

Deno.test("nothing is proven by a test that ever passed in the old suite or failed in the new, and no steady break passes", () => {
  const letters = fc.string({ unit: fc.constantFrom(..."PPFFLSX-"), minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(letters, letters, (before, now) => {
      const [verdict] = judged(before, now).split(" ");
      if (verdict === "proven") assert.ok(before[0] !== "P" && before.includes("F") && now[0] === "P");
      if (/^P+$/.test(before) && now[0] !== "P") assert.ok(["broken", "review"].includes(verdict));
    }),
    seededRuns(2000),
  );
});

Deno.test("50,000 tests are judged, however many of them changed", () => {
  const all = (letterOf) =>
    run(Object.fromEntries(Array.from({ length: 50_000 }, (_, index) => [`t${index}`, letterOf(index % 5)])));
  const { broken, stillFailing, doubts, counts } = findingsOf(
    observations([all((turn) => "PPFPS"[turn])], [all((turn) => "PFF-S"[turn])]),
  );
  assert.deepEqual([broken.length, stillFailing.length, doubts.map(({ tests }) => tests.length)], [10_000, 10_000, [
    10_000,
  ]]);
  assert.deepEqual(counts, { passed: 10_000, failed: 20_000, skipped: 10_000 });
});

Deno.test("tests that a stopped run never reached are lost, unless a new failure stopped it", () => {
  const verdictAfter = (first) => {
    const findings = findingsOf(
      observations([run({ first, later: "P" })], [{ ...run({ first: "F" }), stoppedEarly: true }]),
    );
    return [verdictOf(findings), ...findings.doubts.map(({ kind }) => kind)];
  };
  assert.deepEqual([verdictAfter("F"), verdictAfter("P")], [["review", "tests-lost"], ["broken"]]);
});

Deno.test("a check that turns to exit with 0 while a test still fails is doubted", () => {
  const silenced = { ...run({ t: "F" }), command: run({ t: "P" }).command };
  const findings = findingsOf(observations([run({ t: "F" })], [silenced]));
  assert.deepEqual([verdictOf(findings), ...findings.doubts.map(({ kind }) => kind)], ["review", "special-case"]);
});
