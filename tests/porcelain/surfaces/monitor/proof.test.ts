import assert from "node:assert/strict";
import { readMonitor } from "../../../../porcelain/surfaces/monitor/read-view.ts";
import { ALL_FOLDED } from "../../../../porcelain/view/monitor.ts";
import { CHECK, FIX, NEW_TEST, startedLibraryProject, UNNOTICED } from "../../../support/experiments.ts";

async function statesAfterProof(p) {
  assert.equal(await p.succeed(), "proven");
  return (await readMonitor(p.place, ALL_FOLDED)).now.checks.map(({ state }) => state);
}

Deno.test("the check that proves a success is marked, although it was amended", async () => {
  using p = await startedLibraryProject();
  await p.define();
  await p.approved({ amend: "One test is enough", check: "sh tests/three.t\ntrue" });
  await p.verify(FIX);
  assert.deepEqual(await statesAfterProof(p), ["fixed", "passed"]);
});

Deno.test("the check that proves a success is marked, although its test is new", async () => {
  using p = await startedLibraryProject(UNNOTICED);
  await p.attempt({ ...FIX, "tests/five.t": NEW_TEST }, { check: CHECK });
  assert.deepEqual(await statesAfterProof(p), ["fixed"]);
});
