import assert from "node:assert/strict";
import { readMonitor } from "../../../../porcelain/surfaces/monitor/read.ts";
import { ALL_FOLDED } from "../../../../porcelain/view/monitor.ts";
import { CHECK, FIX, NEW_TEST, startedLab, UNNOTICED } from "../../../support/experiments.ts";

async function statesAfterProof(lab) {
  assert.equal(await lab.succeed(), "proven");
  return (await readMonitor(lab.place, ALL_FOLDED)).now.checks.map(({ state }) => state);
}

Deno.test("the check that proves a success is marked, although it was amended", async () => {
  using lab = await startedLab();
  await lab.define();
  await lab.approved({ amend: "One test is enough", check: "sh tests/three.t\ntrue" });
  await lab.verify(FIX);
  assert.deepEqual(await statesAfterProof(lab), ["fixed", "passed"]);
});

Deno.test("the check that proves a success is marked, although its test is new", async () => {
  using lab = await startedLab(UNNOTICED);
  await lab.attempt({ ...FIX, "tests/five.t": NEW_TEST }, { check: CHECK });
  assert.deepEqual(await statesAfterProof(lab), ["fixed"]);
});
