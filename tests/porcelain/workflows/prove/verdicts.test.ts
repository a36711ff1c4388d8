import assert from "node:assert/strict";
import { warmGoCache } from "../../../support/go.ts";
import {
  assertVerdict,
  committed,
  committedShop,
  namesOf,
  priceTests,
  proofIn,
  RIGHT,
  SHOPS,
  WRONG,
} from "../../../support/proofs.ts";
import { sample } from "../../../support/sampling.ts";

for (const [runner, shop] of sample(Object.entries({ unittest: SHOPS.unittest, node: SHOPS.node }), 1)) {
  const oldFailure = shop.tests("old", { old: "1 == 2" });

  Deno.test(`a right fix is proven beside an old failure, and a wrong one is not (${runner})`, async () => {
    using p = await committedShop(shop, oldFailure);
    p.write(shop.source(RIGHT));
    const right = await proofIn(p);
    assertVerdict(right, "proven");
    assert.deepEqual([right.fixed, right.stillFailing].map(namesOf), [["five", "two"], ["old"]]);
    assert.deepEqual([right.counts, right.wholeRuns], [{ passed: 3, failed: 1, skipped: 0 }, 2]);

    p.write(shop.source("n * 10 + 1"));
    const wrong = await proofIn(p);
    assertVerdict(wrong, "guarded");
    assert.deepEqual([namesOf(wrong.stillFailing), wrong.processes], [["five", "old", "two"], 1]);
  });

  Deno.test(`a right fix that breaks another test, or that does not load, is broken (${runner})`, async () => {
    using p = await committedShop(shop, oldFailure);
    p.write(shop.source(RIGHT, "n * 3"));
    const proof = await proofIn(p);
    assertVerdict(proof, "broken");
    assert.deepEqual([proof.broken, proof.fixed].map(namesOf), [["tax"], ["five", "two"]]);
    assert.match(proof.failures[0].message, /falsy|not true/);

    p.write(shop.source("n * * 10"));
    assertVerdict(await proofIn(p), "broken");
  });

  Deno.test(`a new function is proven only by a test that notices when it is spoiled (${runner})`, async () => {
    using p = await committedShop(shop, shop.source(RIGHT));
    p.write({ ...shop.source(RIGHT, undefined, shop.define("fee")), ...shop.tests("fee", { fee: "[shop.fee(1)]" }) });
    const empty = await proofIn(p);
    assertVerdict(empty, "guarded");
    assert.match(empty.notes.find(({ kind }) => kind === "not-noticed").message, /nothing that gil could spoil/);

    p.write(shop.source(RIGHT, undefined, shop.define("fee", "n + 4")));
    const unasserted = await proofIn(p);
    assertVerdict(unasserted, "guarded");
    assert.match(unasserted.notes.find(({ kind }) => kind === "not-noticed").message, /no assertion failed/);

    p.write(shop.tests("fee", { fee: "shop.fee(1) == 5" }));
    const asserted = await proofIn(p);
    assertVerdict(asserted, "proven");
    assert.deepEqual([namesOf(asserted.fixed), asserted.fixes[0].noticed.path], [["fee"], shop.path]);
  });
}

Deno.test("a fix with a new test takes one run of the suite once the base is known (pytest)", async () => {
  const shop = SHOPS.pytest;
  using p = await committedShop(shop, shop.tests("price", { one: "shop.price(1) > 0" }));
  await p.sh("gil check -- pytest -q");
  p.write({ ...shop.source(RIGHT), ...shop.tests("price", { one: "shop.price(1) > 0", ...priceTests(shop) }) });
  const proof = await proofIn(p);
  assertVerdict(proof, "proven");
  assert.deepEqual([proof.fixed, proof.wholeRuns], [
    ["tests/test_price.py::test_two", "tests/test_price.py::test_five"],
    1,
  ]);
});

Deno.test("a Go test that shares a package with a new feature's is not fixed, and a pattern that matches nothing is claimed", async () => {
  const shop = SHOPS.go;
  using p = await committedShop(shop, shop.source(RIGHT));
  p.env.GOCACHE = await warmGoCache();
  p.write({
    ...shop.source(RIGHT, undefined, shop.define("fee", "n + 4")),
    ...shop.tests("fee", { fee: "fee(1) == 5" }),
  });
  const proof = await proofIn(p);
  assertVerdict(proof, "proven");
  assert.deepEqual([namesOf(proof.fixed), proof.suiteFrom], [["fee"], "go.mod"]);

  const idle = await proofIn(p, "--check", "go test -run Nothing ./...");
  assertVerdict(idle, "claimed");
  assert.ok(idle.notes.some(({ kind }) => kind === "no-tests"));
});

Deno.test("a check that cannot fail, or runs none of the code, proves and guards nothing", async () => {
  using p = await committedShop(SHOPS.unittest);
  p.write(SHOPS.unittest.source(RIGHT));
  for (const check of ["python3 -m unittest || true", "grep -q 'n \\* 10$' shop.py", "test -f shop.py"]) {
    const proof = await proofIn(p, "--check", check);
    assertVerdict(proof, "claimed");
    assert.deepEqual(proof.notes.map(({ kind }) => kind).filter((kind) => kind !== "unread"), [
      "suite-replaced",
      "vacuous-check",
    ]);
  }
});

Deno.test("a grep for the edit hides no syntax error from the suite", async () => {
  using p = await committedShop(SHOPS.node, { "gil.toml": 'checks = ["grep -q 100 shop.js", "node --test"]\n' });
  p.write(SHOPS.node.source("n * * 100"));
  assertVerdict(await proofIn(p), "broken");
});

Deno.test("a comment, and a test that passes half the time, are guarded", async () => {
  const shop = SHOPS.unittest;
  // Forty such tests, so that some of them turn every way.
  const coins = Object.fromEntries(
    Array.from({ length: 40 }, (_, index) => [`${index}_coin`, "__import__('os').urandom(1)[0] < 128"]),
  );
  using p = await committedShop(shop, { ...shop.source(RIGHT), ...shop.tests("coin", coins) });
  p.write(shop.source(RIGHT, undefined, "# Prices are in cents.\n"));
  const proof = await proofIn(p);
  assertVerdict(proof, "guarded");
  assert.deepEqual([new Set(namesOf(proof.flaky)), proof.fixed], [new Set(["coin"]), []]);
});

Deno.test("a test that fails only after the others is broken, though it passes by itself", async () => {
  const shop = SHOPS.unittest;
  using p = await committedShop(shop, shop.source(RIGHT));
  p.write(shop.source("CALLS.append(n) or n * 10", "n * 2 + len(CALLS)", "CALLS = []\n"));
  const proof = await proofIn(p);
  assertVerdict(proof, "broken");
  assert.deepEqual([namesOf(proof.broken), proof.wholeRuns], [["tax"], 3]);
});

Deno.test("a fix is proven by a test that needs the others to have run", async () => {
  const shop = SHOPS.unittest;
  const ordered = {
    ...shop.tests("a", { first: "not shop.READY.append(1)" }),
    ...shop.tests("price", { two: "shop.READY and shop.price(2) == 20" }),
  };
  using p = await committedShop(shop, { ...shop.source(WRONG, undefined, "READY = []\n"), ...ordered });
  p.write(shop.source(RIGHT, undefined, "READY = []\n"));
  assertVerdict(await proofIn(p), "proven");
});

Deno.test("a check with no single results is one test, and new errors in an old failure are a doubt", async () => {
  const lint = "grep -n TODO ./*.txt && exit 1\necho clean\n";
  using p = await committed({
    "lint.sh": lint,
    "a.txt": "TODO: one\n",
    "b.txt": "fine\n",
    "gil.toml": 'checks = ["sh lint.sh"]\n',
  });
  p.write({ "a.txt": "\nTODO: one\n" });
  const same = await proofIn(p);
  assertVerdict(same, "claimed");
  assert.deepEqual(same.stillFailing, ["sh lint.sh"]);

  p.write({ "b.txt": "TODO: two\n" });
  const worse = await proofIn(p);
  assertVerdict(worse, "review", "base-unknown");
  assert.match(worse.doubts[0].message, /b\.txt:1:TODO: two/);
});

Deno.test("a step after the tests that newly fails is broken", async () => {
  const shop = SHOPS.unittest;
  const settings = { "gil.toml": 'checks = ["python3 -m unittest && python3 -m py_compile tool.py"]\n' };
  using p = await committedShop(shop, { ...shop.source(RIGHT), ...settings, "tool.py": "pass\n" });
  p.write({ "tool.py": "pass(\n" });
  const proof = await proofIn(p);
  assertVerdict(proof, "broken");
  assert.deepEqual(proof.broken, ["python3 -m unittest && python3 -m py_compile tool.py"]);
});

Deno.test("a report that is missing or cut short is never a pass", async () => {
  const write = (xml) => `mkdir -p out; printf '%s' '${xml}' > out/r.xml\n`;
  const whole = '<testsuite><testcase classname="a" name="one"/></testsuite>';
  using p = await committed({
    "gil.toml": 'checks = ["sh run.sh"]\nreports = ["out/*.xml"]\n',
    "run.sh": ". ./lib.sh; test -f lib.sh\n",
    "lib.sh": write(whole),
  });
  for (
    const [script, verdict] of [[`${write(whole)}:\n`, "guarded"], [write(whole.slice(0, -5)), "review"], [
      ":\n",
      "review",
    ]]
  ) {
    p.write({ "lib.sh": script });
    assert.equal((await proofIn(p)).verdict, verdict, script);
  }
});

Deno.test("a failing check that prints the word EXDEV runs once, and fails", async () => {
  using p = await committed({ "d/a": "" });
  const { code } = await p.run(["gil", "check", "--", "sh", "-c", "echo EXDEV: Invalid cross-device link; exit 1"]);
  assert.deepEqual([code, (await p.events("--type process.settled")).length], [1, 1]);
});

Deno.test("a crash in the code that calls what is not a function is no failure to load", async () => {
  const shop = SHOPS.node;
  using p = await committedShop(shop, shop.source("n.times(10)"));
  p.write(shop.source(RIGHT));
  const proof = await proofIn(p);
  assertVerdict(proof, "proven");
  assert.deepEqual(proof.fixes.map(({ noticed }) => noticed), [undefined, undefined]);
});
