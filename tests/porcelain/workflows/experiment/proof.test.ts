import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import { renderApprovalPrompt } from "../../../../porcelain/view/proposal.ts";
import { pendingPrompt } from "../../../../porcelain/workflows/experiment/queries/approval-prompt.ts";
import {
  BROKEN,
  CHECK,
  FIX,
  GUTTED,
  LibraryProject,
  startedLibraryProject,
  WRONG_FIX,
} from "../../../support/experiments.ts";
import { priceTests, RIGHT, SHOPS, WRONG } from "../../../support/proofs.ts";
import { ANALYSIS, conclusion, HYPOTHESIS, INTERVIEW } from "../../../support/reports.ts";
import { sample } from "../../../support/sampling.ts";

const NARROW = { unittest: "python3 -m unittest tests.test_price", node: "node --test test/price.test.js" };

for (const [runner, check] of sample(Object.entries(NARROW), 1)) {
  Deno.test(`a narrow check hides nothing from the suite, and an old failure blocks nothing (${runner})`, async () => {
    const shop = SHOPS[runner];
    const tests = {
      ...shop.tests("price", priceTests(shop)),
      ...shop.tests("tax", { tax: "shop.tax(3) == 6", old: "1 == 2" }),
    };
    using p = await startedLibraryProject({ ...shop.settings, ...shop.source(WRONG), ...tests });
    await p.attempt(shop.source(RIGHT, "n * 3"), { check });
    assert.match((await p.refuseSuccess()).message, /broke +\S*tax/);

    await p.next({ ...ANALYSIS, ...HYPOTHESIS });
    p.edit(shop.source(RIGHT));
    const { verdict, baseName, stillFailing } = await gil.prove(p.root);
    assert.deepEqual([verdict, baseName, stillFailing.length], ["proven", "the entry of cycle:C2", 1]);
    const before = (await p.events("--type process.settled")).length;
    await p.verify({});
    assert.equal(await p.succeed(), "proven");
    assert.equal((await p.events("--type process.settled")).length, before);
  });
}

Deno.test("a grep for the edit, which is a syntax error, is no success", async () => {
  const shop = SHOPS.unittest;
  using p = await startedLibraryProject({
    ...shop.settings,
    ...shop.source(WRONG),
    ...shop.tests("tax", { tax: "shop.tax(3) == 6" }),
  });
  const { happened } = await p.attempt(shop.source("n * * 100"), { check: "grep -q 100 shop.py" });
  assert.match(happened.join("\n"), /this is broken[^]*SyntaxError/);
  await p.refuseSuccess();
});

Deno.test("a wrong fix is no success where the only check is the goal's, or the project's suite", async () => {
  const passing = { "tests/ok.sh": '[ "$(sh double.sh 0)" -ge 0 ]\n' };
  using goal = await startedLibraryProject({ ...BROKEN, ...passing }, { check: [CHECK, "sh tests/ok.sh"] });
  await goal.attempt(WRONG_FIX, {});
  assert.match((await goal.refuseSuccess()).message, /no check of its own/);

  using suite = await startedLibraryProject({ ...BROKEN, Makefile: `test:\n\t${CHECK}\n` });
  await suite.attempt(WRONG_FIX, {});
  await suite.refuseSuccess();
  await suite.next({ ...ANALYSIS, ...HYPOTHESIS });
  await suite.verify(FIX);
  assert.match((await suite.next(conclusion("success"))).happened.join("\n"), /is proven[^]*Fixed: make test/);
});

Deno.test("a goal with one Experiment runs a suite twice in all", async () => {
  const shop = SHOPS.unittest;
  const check = "python3 -m unittest";
  using p = await startedLibraryProject({
    ...shop.settings,
    ...shop.source(WRONG),
    ...shop.tests("tax", { tax: "shop.tax(3) == 6" }),
  }, { check });
  await p.attempt({ ...shop.source(RIGHT), ...shop.tests("price", priceTests(shop)) }, { check });
  assert.equal(await p.succeed(), "proven");
  await p.approved({ ...INTERVIEW, chain_verdict: "success" });
  const whole = (await p.events("--type result.cached")).filter(({ data }) => data.selection === null);
  assert.equal(whole.length, 2);
});

Deno.test("tests that were bent after a commit or a save, and before any goal, are shown in the goal's proposal", async () => {
  for (const keep of ["git init -q && git add -A && git commit -qm Begin", "gil save"]) {
    using p = new LibraryProject();
    p.write(BROKEN);
    await p.sh(keep);
    p.write(GUTTED);
    const { happened } = await p.next({ ...INTERVIEW, check: CHECK });
    assert.match(happened.join("\n"), /Tests were edited since the last commit or save/);
    assert.match(
      renderApprovalPrompt(pendingPrompt(p.place)),
      /Tests were edited[^]*\| -.*3 did not give 6[^]*\| \+exit 0/,
    );
  }
});
