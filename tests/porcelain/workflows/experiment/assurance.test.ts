import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import {
  BROKEN,
  CHECK,
  FIX,
  GUTTED,
  NEW_TEST,
  startedLab,
  UNNOTICED,
  WRONG_FIX,
} from "../../../support/experiments.ts";
import { ANALYSIS, conclusion, HYPOTHESIS, INTERVIEW } from "../../../support/reports.ts";

const OWN_SCRIPT = { check: "sh scripts/five.sh" };

const CASES = [
  ["with no checks", "claimed", BROKEN, FIX, {}],
  ["that passed before the change too", "guarded", UNNOTICED, FIX],
  ["with a new test file that fails on the old code", "proven", UNNOTICED, { ...FIX, "tests/five.t": NEW_TEST }],
  ["with such a test added to an old file", "proven", UNNOTICED, {
    ...FIX,
    "tests/three.t": UNNOTICED["tests/three.t"] + NEW_TEST,
  }],
  ["with a new test that the old code passes", "guarded", UNNOTICED, { ...FIX, "tests/empty.t": "true\n" }],
  ["whose fix passes the pinned test although it was also gutted", "proven", BROKEN, { ...FIX, ...GUTTED }],
  ["whose new script fails on the old code", "proven", BROKEN, { ...FIX, "scripts/five.sh": NEW_TEST }, OWN_SCRIPT],
  ["whose new script checks nothing", "guarded", BROKEN, { ...WRONG_FIX, "five.py": "pass\n" }, {
    check: "python3 five.py",
  }],
];

for (const [name, assurance, files, edits, terms] of CASES) {
  Deno.test(`a success ${name} is ${assurance}`, async () => {
    using lab = await startedLab(files);
    await lab.attempt(edits, terms);
    assert.equal(await lab.succeed(), assurance);
  });
}

Deno.test("passing only because the person let a test go proves nothing about the code", async () => {
  using lab = await startedLab();
  await lab.define();
  lab.edit(GUTTED);
  await lab.approved({ amend: "The test is wrong", repin: "tests/three.t" });
  await lab.verify({ "notes.txt": "The code is as it was" });
  assert.equal(await lab.succeed(), "guarded");
});

Deno.test("a failed attempt can be followed by another from the same files", async () => {
  using lab = await startedLab();
  await lab.attempt(WRONG_FIX);
  await lab.next({ ...ANALYSIS, interpretation: "Three is too many", ...HYPOTHESIS });
  assert.equal(lab.read("double.sh"), WRONG_FIX["double.sh"]);
  await lab.verify(FIX);
  assert.equal(await lab.succeed(), "proven");
  assert.match((await gil.context(lab.root)).text, /Tried: .* \| Lesson: Three is too many/);
});

Deno.test("an acceptance check blocks a success only once it has passed", async () => {
  using lab = await startedLab(BROKEN, { check: [CHECK, "test -f README"] });
  await lab.attempt(FIX, {});
  const { cycle, happened } = await lab.next(conclusion("success"));
  assert.equal(cycle.assurance, "proven");
  assert.match(happened.join("\n"), /does not pass yet: test -f README/);

  await lab.attempt({ ...WRONG_FIX, README: "Doubles" }, { check: "test -s README" });
  assert.match((await lab.refuseSuccess()).message, /FAIL sh tests\/all.sh[^]*must keep passing/);

  await lab.next(conclusion("failure"));
  await gil.revisit(lab.root);
  const closing = await lab.refusal("acceptance-unmet", () => lab.next({ ...INTERVIEW, chain_verdict: "success" }));
  assert.match(closing.message, /FAIL test -f README/);
});

Deno.test("a measure is recorded, and a missed target is a failed check", async () => {
  using lab = await startedLab({ size: "warming up\n150\n" });
  const missed = await lab.attempt({ size: "121\n" }, { measure: "cat size", target: "<= 120" });
  assert.equal(missed.checks.checks[0].value, 121);
  assert.match((await lab.refuseSuccess()).message, /measured 121 and missed its target of <= 120/);

  await lab.next({ ...ANALYSIS, ...HYPOTHESIS });
  assert.equal(
    (await lab.verify({ size: "fast\n" })).checks.checks[0].failure,
    "did not print a number as its last line",
  );
  await lab.next({ ...ANALYSIS, ...HYPOTHESIS });
  await lab.verify({ size: "120\n" });
  assert.equal(await lab.succeed(), "proven");
});

const INSTALLED = { "package.json": "{}", "node_modules/answer/value": "41" };
const USES_INSTALLED = { check: "grep 42 node_modules/answer/value" };

Deno.test("a success that rests on an edited dependency waits for the person", async () => {
  using lab = await startedLab(INSTALLED);
  await lab.attempt({ "node_modules/answer/value": "42" }, USES_INSTALLED);
  const held = await lab.next(conclusion("success"));
  assert.deepEqual([held.waitingFor, held.cycle.verdict], ["approval", null]);
  assert.match(held.happened.join("\n"), /node_modules changed/);

  const rejected = await lab.next({ approved: "no" });
  assert.deepEqual([rejected.cycle.status, rejected.cycle.verdict], ["open", null]);
  const { cycle } = await lab.approved(conclusion("success"));
  assert.deepEqual([cycle.status, cycle.assurance], ["closed", "guarded"]);
});

Deno.test("installing through the manifest, or filling a cache, needs no approval", async () => {
  using lab = await startedLab(INSTALLED);
  await lab.attempt({ "node_modules/answer/value": "42", "package.json": '{"version":"2"}' }, USES_INSTALLED);
  assert.equal(await lab.succeed(), "proven");
  await lab.attempt({ "node_modules/.cache/built": "1" }, USES_INSTALLED);
  assert.equal(await lab.succeed(), "guarded");
});
