import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import { BROKEN, CHECK, FIX, startedLibraryProject, WRONG_FIX } from "../../../support/experiments.ts";
import { conclusion, HANDOFF, INTERVIEW } from "../../../support/reports.ts";

const CLOSING = { ...INTERVIEW, statement: "It is finished", chain_verdict: "success" };

Deno.test("a Chain ends through an approved Closing Interview, and a successor starts from its files", async () => {
  using p = await startedLibraryProject(BROKEN, { check: CHECK });
  await p.attempt(FIX, {});
  await p.succeed();
  await p.refusal("out-of-order", () => p.next({ handoff_summary: "I end it myself" }));
  await p.refusal("bad-report", () => p.next({ ...CLOSING, check: "true" }));
  await p.approved(CLOSING);

  p.edit({ late: "edit" });
  await p.refusal("cannot-adopt", () => gil.adopt(p.root, "Late"));
  p.edit({ late: null });
  await p.refusal("cannot-amend", () => p.next({ amend: "Late", check: "true" }));
  await p.refusal("bad-report", () => p.next({ ...HANDOFF, "next_direction.action": "open_child" }));
  await p.next(HANDOFF);
  await p.refusal("bad-report", () => p.next({ handoff_summary: "Over", verdict: "failure" }));
  const { chain, baseline } = await p.next({ handoff_summary: "Doubling works" });
  assert.deepEqual([chain.status, chain.verdict, chain.goal], ["closed", "success", INTERVIEW.statement]);

  await p.refusal("no-goal", () => p.define());
  const successor = await gil.open(p.root, "chain");
  assert.deepEqual([successor.chain.ref, successor.chain.goal, successor.baseline], ["chain:C2", null, baseline]);
  assert.match((await gil.context(p.root)).text, /# Earlier Chains\nchain:C1, success: .* Doubling works/);
});

Deno.test("a change adopted while the end of a Chain waits must pass its acceptance checks too", async () => {
  using p = await startedLibraryProject({ ...BROKEN, ...FIX }, { check: CHECK });
  await p.next(CLOSING);
  p.edit(WRONG_FIX);
  await gil.adopt(p.root, "Pulled");
  await p.refusal("acceptance-unmet", () => p.next({ approved: "yes" }));
  await p.next({ approved: "no" });
  assert.equal((await p.approved({ ...CLOSING, chain_verdict: "failure" })).chain.verdict, "failure");
});

Deno.test("a failed Cycle can go back to any successful ancestor, and to nothing else", async () => {
  using p = await startedLibraryProject({ file: "first" });
  await p.attempt({ file: "second" }, {});
  await p.succeed();
  await p.attempt({ file: "third" }, {});
  const failTo = (target) => p.next(conclusion("failure", { "next_direction.target_cycle_ref": target }));
  assert.match((await p.refusal("bad-report", () => failTo("C3"))).message, /cycle:C1, cycle:C2\./);
  await failTo("C1");
  await gil.revisit(p.root);
  assert.equal(p.read("file"), "first");
  const { cycle } = await p.next(INTERVIEW);
  assert.deepEqual([cycle.ref, cycle.parent, cycle.revisitFrom], ["cycle:C4", "cycle:C1", "cycle:C3"]);
});

Deno.test("a goal's check that can never run is refused before the person is asked", async () => {
  using p = await startedLibraryProject();
  for (const check of ["nmp test", "<shell commands that must pass, one a line>"]) {
    await p.refusal("check-cannot-run", () => p.next({ ...INTERVIEW, check }));
  }
  await p.refusal("bad-report", () => p.next({ ...INTERVIEW, check: `\`${CHECK}\`` }));
  assert.equal((await p.next({ ...INTERVIEW, check: ["sleep 600", "./not-written-yet"] })).waitingFor, "approval");
});

Deno.test("the person who is asked to end a Chain is shown its goal and what its checks said", async () => {
  using p = await startedLibraryProject({ ...BROKEN, ...FIX }, { check: CHECK });
  await p.next(CLOSING);
  const { stdout } = await p.onTerminal("gil approve", "n\n");
  assert.match(stdout, /The goal was:\s+\| The importer accepts German dates\s+\[fact\] PASS sh tests\/all\.sh/);
});

Deno.test("a comment that came with the goal's approval stays with the goal", async () => {
  using p = await startedLibraryProject();
  await p.next(INTERVIEW);
  await p.next({ approved: "yes", note: "Keep the first line" });
  await p.next(HANDOFF);
  await p.define();
  for (const view of ["context", "status", "story"]) assert.match(await p.sh(`gil ${view}`), /Keep the first line/);
});
