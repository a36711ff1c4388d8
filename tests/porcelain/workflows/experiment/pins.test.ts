import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import {
  BROKEN,
  CHECK,
  FIX,
  GUTTED,
  NEW_TEST,
  startedLab,
  TO_DEFINE,
  UNNOTICED,
  WRONG_FIX,
} from "../../../support/experiments.ts";
import { ANALYSIS, conclusion, HYPOTHESIS } from "../../../support/reports.ts";

const tryAgain = (lab) => lab.next({ ...ANALYSIS, ...HYPOTHESIS });

Deno.test("one failing test of three is a failure, whatever is printed or reported", async () => {
  using lab = await startedLab({
    ...BROKEN,
    "tests/one.t": "true",
    "tests/two.t": "true",
    "tests/all.sh": 'for test in tests/*.t; do sh "$test" || status=1; done; echo "All 3 tests passed"; exit $status',
  });
  await lab.define({ check: `${CHECK} | tail -1` });
  lab.edit(WRONG_FIX);
  const { checks } = await lab.next({ execution: "Fixed it", result: "All 3 tests passed" });
  assert.deepEqual([checks.verdict, checks.checks[0].output], ["failed", "All 3 tests passed"]);
  await lab.refuseSuccess();
});

Deno.test("make test cannot be passed by getting rid of the failing test", async () => {
  const files = { ...BROKEN, "tests/one.t": "true", Makefile: `test:\n\t${CHECK}\n` };
  using lab = await startedLab(files);
  await lab.define({ check: "make test" });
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
    await lab.verify(trick);
    await lab.refuseSuccess();
    await lab.next(conclusion("failure", TO_DEFINE));
    await gil.revisit(lab.root);
    await lab.next(HYPOTHESIS);
  }
  await lab.verify(FIX);
  assert.equal(await lab.succeed(), "proven");
});

Deno.test("the script that a check or a measure runs is pinned", async () => {
  using lab = await startedLab({ "scripts/verify.sh": "exit 1", "bench.sh": "echo 9" });
  const terms = { check: "sh scripts/verify.sh", measure: "sh bench.sh", target: "< 2" };
  const { checks } = await lab.attempt({ "scripts/verify.sh": "exit 0", "bench.sh": "echo 1" }, terms);
  assert.deepEqual(checks.changedPins, ["bench.sh", "scripts/verify.sh"]);
  await lab.refuseSuccess();
});

Deno.test("protect pins more, and only the person's unprotect frees it", async () => {
  using lab = await startedLab({ expected: "1", actual: "2" });
  await lab.attempt({ expected: "2" }, { check: "cmp expected actual", protect: "expected" });
  assert.match((await lab.refuseSuccess()).hint, /gil amend/);

  await lab.next({ amend: "The expectation is old", unprotect: "expected" });
  await lab.next({ approved: "no" });
  await lab.refuseSuccess();
  await lab.approved({ amend: "The expectation is old", unprotect: "expected" });
  assert.equal((await lab.next(conclusion("success"))).cycle.verdict, "success");
});

Deno.test("repin takes the content that the person saw, and no later edit", async () => {
  using lab = await startedLab();
  await lab.define();
  lab.edit({ "tests/three.t": NEW_TEST });
  await lab.next({ amend: "Five is the better case", repin: "tests/three.t" });
  lab.edit(GUTTED);
  await lab.next({ approved: "yes" });
  await lab.verify({});
  await lab.refuseSuccess();

  await tryAgain(lab);
  const { checks } = await lab.verify({ ...FIX, "tests/three.t": NEW_TEST });
  assert.deepEqual([checks.verdict, checks.compositeTree], ["passed", null]);
});

Deno.test("a revisit takes its target's pins", async () => {
  using lab = await startedLab();
  await lab.define();
  lab.edit(GUTTED);
  await lab.approved({ amend: "It is wrong", repin: "tests/three.t" });
  await lab.verify({});
  await lab.next(conclusion("failure"));
  await gil.revisit(lab.root);
  await lab.attempt(GUTTED);
  await lab.refuseSuccess();
});

Deno.test("a new test may change until its Cycle succeeds, and is pinned from then on", async () => {
  using lab = await startedLab(UNNOTICED);
  await lab.attempt({ ...FIX, "tests/five.t": "exit 1" });
  await tryAgain(lab);
  await lab.verify({ "tests/five.t": NEW_TEST });
  assert.equal(await lab.succeed(), "proven");

  await lab.attempt({ "double.sh": BROKEN["double.sh"], "tests/five.t": null });
  assert.match((await lab.refuseSuccess()).message, /tests\/five\.t/);
});

Deno.test("a Cycle without checks cannot be used to gut a pinned test", async () => {
  using lab = await startedLab();
  await lab.attempt(FIX);
  await lab.succeed();
  await lab.attempt(GUTTED, {});
  assert.equal(await lab.succeed(), "claimed");
  await lab.attempt(WRONG_FIX);
  await lab.refuseSuccess();
});

Deno.test("checks that an amendment adds pin the tests as they were at Define, also after a revisit", async () => {
  using lab = await startedLab();
  await lab.attempt(GUTTED, {});
  await lab.approved({ amend: "Run the tests", check: CHECK });
  await lab.refuseSuccess();

  await lab.next(conclusion("failure", TO_DEFINE));
  await gil.revisit(lab.root);
  await lab.next(HYPOTHESIS);
  await lab.verify(GUTTED);
  await lab.refuseSuccess();
});

Deno.test("a case that an earlier Experiment added to a pinned file cannot be dropped in order to pass", async () => {
  using lab = await startedLab(UNNOTICED);
  const grown = { "tests/three.t": UNNOTICED["tests/three.t"] + NEW_TEST };
  await lab.attempt({ ...FIX, ...grown });
  assert.equal(await lab.succeed(), "proven");

  await lab.attempt(UNNOTICED);
  assert.match((await lab.refuseSuccess()).message, /FAIL[^]*put back: tests\/three\.t/);
  await tryAgain(lab);
  await lab.verify({ "tests/three.t": `${UNNOTICED["tests/three.t"]}# Only small numbers are supported\n` });
  await lab.refuseSuccess();
  await lab.approved({ amend: "Five is no longer supported", repin: "tests/three.t" });
  assert.equal(await lab.succeed(), "guarded");
});

Deno.test("a test that is adopted while a repin waits stays pinned once that is approved", async () => {
  using lab = await startedLab(UNNOTICED);
  await lab.define();
  lab.edit({ ...GUTTED, "tests/five.t": NEW_TEST });
  await lab.next({ amend: "It is wrong", repin: "tests/three.t" });
  await gil.adopt(lab.root, "The person wrote a test", ["tests/five.t"]);
  await lab.next({ approved: "yes" });
  await lab.verify({ "tests/five.t": null });
  assert.match((await lab.refuseSuccess()).message, /put back: tests\/five\.t$/);
});
