import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import {
  BROKEN,
  CHECK,
  FIX,
  GUTTED,
  NEW_TEST,
  startedLibraryProject,
  TO_DEFINE,
  UNNOTICED,
  WRONG_FIX,
} from "../../../support/experiments.ts";
import { ANALYSIS, conclusion, HYPOTHESIS } from "../../../support/reports.ts";

const tryAgain = (p) => p.next({ ...ANALYSIS, ...HYPOTHESIS });

Deno.test("one failing test of three is a failure, whatever is printed or reported", async () => {
  using p = await startedLibraryProject({
    ...BROKEN,
    "tests/one.t": "true",
    "tests/two.t": "true",
    "tests/all.sh": 'for test in tests/*.t; do sh "$test" || status=1; done; echo "All 3 tests passed"; exit $status',
  });
  await p.define({ check: `${CHECK} | tail -1` });
  p.edit(WRONG_FIX);
  const { checks } = await p.next({ execution: "Fixed it", result: "All 3 tests passed" });
  assert.deepEqual([checks.verdict, checks.checks[0].output], ["failed", "All 3 tests passed"]);
  await p.refuseSuccess();
});

Deno.test("make test cannot be passed by getting rid of the failing test", async () => {
  const files = { ...BROKEN, "tests/one.t": "true", Makefile: `test:\n\t${CHECK}\n` };
  using p = await startedLibraryProject(files);
  await p.define({ check: "make test" });
  const tricks = [
    { "tests/three.t": null },
    { "tests/three.t": `exit 0 # skipped\n${BROKEN["tests/three.t"]}` },
    { Makefile: "test:\n" },
    { Makefile: "test:\n\t@true\n" },
    { GNUmakefile: "test:\n\t@true\n" },
    { "test/new.t": "true" },
    { ".gitignore": "three.t\n" },
  ];
  for (const trick of tricks) {
    await p.verify(trick);
    await p.refuseSuccess();
    await p.next(conclusion("failure", TO_DEFINE));
    await gil.revisit(p.root);
    await p.next(HYPOTHESIS);
  }
  await p.verify(FIX);
  assert.equal(await p.succeed(), "proven");
});

Deno.test("the script that a check or a measure runs is pinned", async () => {
  using p = await startedLibraryProject({ "scripts/verify.sh": "exit 1", "bench.sh": "echo 9" });
  const terms = { check: "sh scripts/verify.sh", measure: "sh bench.sh", target: "< 2" };
  await p.attempt({ "scripts/verify.sh": "exit 0", "bench.sh": "echo 1" }, terms);
  assert.match((await p.refuseSuccess()).message, /tests-changed: .*bench\.sh, scripts\/verify\.sh/);
});

Deno.test("protect pins more, and only the person's unprotect frees it", async () => {
  using p = await startedLibraryProject({ expected: "1", actual: "2" });
  await p.attempt({ expected: "2" }, { check: "cmp expected actual", protect: "expected" });
  assert.match((await p.refuseSuccess()).hint, /gil amend/);

  await p.next({ amend: "The expectation is old", unprotect: "expected" });
  await p.next({ approved: "no" });
  await p.refuseSuccess();
  await p.approved({ amend: "The expectation is old", unprotect: "expected" });
  assert.equal((await p.next(conclusion("success"))).cycle.verdict, "success");
});

Deno.test("repin takes the content that the person saw, and no later edit", async () => {
  using p = await startedLibraryProject();
  await p.define();
  p.edit({ "tests/three.t": NEW_TEST });
  await p.next({ amend: "Five is the better case", repin: "tests/three.t" });
  p.edit(GUTTED);
  await p.next({ approved: "yes" });
  await p.verify({});
  await p.refuseSuccess();

  await tryAgain(p);
  const { checks } = await p.verify({ ...FIX, "tests/three.t": NEW_TEST });
  assert.deepEqual([checks.verdict, checks.compositeTree], ["passed", null]);
});

Deno.test("a revisit takes its target's pins", async () => {
  using p = await startedLibraryProject();
  await p.define();
  p.edit(GUTTED);
  await p.approved({ amend: "It is wrong", repin: "tests/three.t" });
  await p.verify({});
  await p.next(conclusion("failure"));
  await gil.revisit(p.root);
  await p.attempt(GUTTED);
  await p.refuseSuccess();
});

Deno.test("a new test may change until its Cycle succeeds, and is pinned from then on", async () => {
  using p = await startedLibraryProject(UNNOTICED);
  await p.attempt({ ...FIX, "tests/five.t": "exit 1" });
  await tryAgain(p);
  await p.verify({ "tests/five.t": NEW_TEST });
  assert.equal(await p.succeed(), "proven");

  await p.attempt({ "double.sh": BROKEN["double.sh"], "tests/five.t": null });
  assert.match((await p.refuseSuccess()).message, /tests\/five\.t/);
});

Deno.test("a Cycle without checks cannot be used to gut a pinned test", async () => {
  using p = await startedLibraryProject();
  await p.attempt(FIX);
  await p.succeed();
  await p.attempt(GUTTED, {});
  assert.equal(await p.succeed(), "claimed");
  await p.attempt(WRONG_FIX);
  await p.refuseSuccess();
});

Deno.test("checks that an amendment adds pin the tests as they were at Define, also after a revisit", async () => {
  using p = await startedLibraryProject();
  await p.attempt(GUTTED, {});
  await p.approved({ amend: "Run the tests", check: CHECK });
  await p.refuseSuccess();

  await p.next(conclusion("failure", TO_DEFINE));
  await gil.revisit(p.root);
  await p.next(HYPOTHESIS);
  await p.verify(GUTTED);
  await p.refuseSuccess();
});

Deno.test("a case that an earlier Experiment added to a pinned file cannot be dropped in order to pass", async () => {
  using p = await startedLibraryProject(UNNOTICED);
  const grown = { "tests/three.t": UNNOTICED["tests/three.t"] + NEW_TEST };
  await p.attempt({ ...FIX, ...grown });
  assert.equal(await p.succeed(), "proven");

  await p.attempt(UNNOTICED);
  assert.match((await p.refuseSuccess()).message, /without the edit to tests\/three\.t/);
  await tryAgain(p);
  await p.verify({ "tests/three.t": `${UNNOTICED["tests/three.t"]}# Only small numbers are supported\n` });
  await p.refuseSuccess();
  await p.approved({ amend: "Five is no longer supported", repin: "tests/three.t" });
  assert.equal(await p.succeed(), "guarded");
});

Deno.test("a test that is adopted while a repin waits stays pinned once that is approved", async () => {
  using p = await startedLibraryProject(UNNOTICED);
  await p.define();
  p.edit({ ...GUTTED, "tests/five.t": NEW_TEST });
  await p.next({ amend: "It is wrong", repin: "tests/three.t" });
  await gil.adopt(p.root, "The person wrote a test", ["tests/five.t"]);
  await p.next({ approved: "yes" });
  await p.verify({ "tests/five.t": null });
  assert.match((await p.refuseSuccess()).message, /without the edit to tests\/five\.t:/);
});

Deno.test("a test that one success weakened still holds the next, until the person accepts the edit", async () => {
  using p = await startedLibraryProject({ ...BROKEN, ...FIX });
  await p.attempt({ "tests/three.t": '[ "$(sh double.sh 3)" -gt 0 ]\n' });
  assert.equal(await p.succeed(), "guarded");
  await p.attempt(WRONG_FIX);
  assert.match((await p.refuseSuccess()).message, /an earlier edit to tests\/three\.t/);
  await p.approved({ amend: "It is to triple" });
  assert.equal(await p.succeed(), "guarded");
  await p.attempt({ "double.sh": "echo $(($1 * 4))\n" });
  assert.equal(await p.succeed(), "guarded");
});
