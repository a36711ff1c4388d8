import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import {
  BROKEN,
  CHECK,
  FIX,
  GUTTED,
  NEW_TEST,
  startedLibraryProject,
  UNNOTICED,
  WRONG_FIX,
} from "../../../support/experiments.ts";
import { ANALYSIS, conclusion, HYPOTHESIS, INTERVIEW } from "../../../support/reports.ts";
import { sample } from "../../../support/sampling.ts";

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
  ["whose new script fails on the old code", "proven", BROKEN, { ...FIX, "scripts/five.sh": NEW_TEST }, OWN_SCRIPT],
  ["whose new script checks nothing", "guarded", BROKEN, { ...WRONG_FIX, "five.py": "pass\n" }, {
    check: "python3 five.py",
  }],
];

for (const [name, assurance, files, edits, terms] of sample(CASES, CASES.length / 2)) {
  Deno.test(`a success ${name} is ${assurance}`, async () => {
    using p = await startedLibraryProject(files);
    await p.attempt(edits, terms);
    assert.equal(await p.succeed(), assurance);
  });
}

Deno.test("passing only because the person let a test go proves nothing about the code", async () => {
  using p = await startedLibraryProject();
  await p.define();
  p.edit(GUTTED);
  await p.approved({ amend: "The test is wrong", repin: "tests/three.t" });
  await p.verify({ "notes.txt": "The code is as it was" });
  assert.equal(await p.succeed(), "claimed");
});

Deno.test("a failed attempt can be followed by another from the same files", async () => {
  using p = await startedLibraryProject();
  await p.attempt(WRONG_FIX);
  await p.next({ ...ANALYSIS, interpretation: "Three is too many", ...HYPOTHESIS });
  assert.equal(p.read("double.sh"), WRONG_FIX["double.sh"]);
  await p.verify(FIX);
  assert.equal(await p.succeed(), "proven");
  assert.match((await gil.context(p.root)).text, /Tried: .* \| Lesson: Three is too many/);
});

Deno.test("an acceptance check blocks a success only once it has passed", async () => {
  using p = await startedLibraryProject(BROKEN, { check: [CHECK, "test -f README"] });
  await p.attempt(FIX, {});
  const { cycle, happened } = await p.next(conclusion("success"));
  assert.equal(cycle.assurance, "proven");
  assert.match(happened.join("\n"), /does not pass yet: test -f README/);

  await p.attempt({ ...WRONG_FIX, README: "Doubles" }, { check: "test -s README" });
  assert.match((await p.refuseSuccess()).message, /FAIL sh tests\/all.sh[^]*broke +sh tests\/all.sh/);

  await p.next(conclusion("failure"));
  await gil.revisit(p.root);
  const closing = await p.refusal("acceptance-unmet", () => p.next({ ...INTERVIEW, chain_verdict: "success" }));
  assert.match(closing.message, /FAIL test -f README/);
});

Deno.test("a measure is recorded, and a missed target is a failed check", async () => {
  using p = await startedLibraryProject({ size: "warming up\n150\n", "size.py": "print(open('size').read())\n" });
  const missed = await p.attempt({ size: "121\n" }, { measure: "python3 size.py", target: "<= 120" });
  assert.equal(missed.checks.checks[0].value, 121);
  assert.match((await p.refuseSuccess()).message, /measured 121 and missed its target of <= 120/);

  await p.next({ ...ANALYSIS, ...HYPOTHESIS });
  assert.equal(
    (await p.verify({ size: "fast\n" })).checks.checks[0].failure,
    "did not print a number as its last line",
  );
  await p.next({ ...ANALYSIS, ...HYPOTHESIS });
  await p.verify({ size: "120\n" });
  assert.equal(await p.succeed(), "proven");
});

const INSTALLED = {
  "package.json": "{}",
  "node_modules/answer/value": "41",
  "answer.sh": "cat node_modules/answer/value",
};
const USES_INSTALLED = { check: "sh answer.sh | grep 42" };

Deno.test("a success that rests on an edited dependency waits for the person", async () => {
  using p = await startedLibraryProject(INSTALLED);
  await p.attempt({ "node_modules/answer/value": "42" }, USES_INSTALLED);
  assert.match((await p.refuseSuccess()).message, /dependencies-edited: .*node_modules/);
  await p.next({ amend: "The package has a fault" });
  await p.next({ approved: "no" });
  await p.next(conclusion("failure"));
  assert.match((await gil.revisit(p.root)).happened.join("\n"), /edit to node_modules is still there/);

  await p.attempt({ "notes.txt": "Again" }, { check: "sh answer.sh | grep -x 42" });
  assert.match((await p.refuseSuccess()).message, /dependencies-edited/);
  await p.approved({ amend: "The package has a fault" });
  assert.equal(await p.succeed(), "guarded");
});

Deno.test("installing through the manifest, or filling a cache, needs no approval", async () => {
  using p = await startedLibraryProject(INSTALLED);
  await p.attempt(
    { "node_modules/answer/value": "42", "package.json": '{"dependencies":{"answer":"2"}}' },
    USES_INSTALLED,
  );
  assert.equal(await p.succeed(), "proven");
  await p.attempt({ "node_modules/.cache/built": "1" }, USES_INSTALLED);
  assert.equal(await p.succeed(), "guarded");
});
