import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import { BROKEN, CHECK, FIX, startedLab, WRONG_FIX } from "../../../support/experiments.ts";
import { conclusion, HANDOFF, INTERVIEW } from "../../../support/reports.ts";

const CLOSING = { ...INTERVIEW, statement: "It is finished", chain_verdict: "success" };

Deno.test("a Chain ends through an approved Closing Interview, and a successor starts from its files", async () => {
  using lab = await startedLab(BROKEN, { check: CHECK });
  await lab.attempt(FIX, {});
  await lab.succeed();
  await lab.refusal("out-of-order", () => lab.next({ handoff_summary: "I end it myself" }));
  await lab.refusal("bad-report", () => lab.next({ ...CLOSING, check: "true" }));
  await lab.approved(CLOSING);

  lab.edit({ late: "edit" });
  await lab.refusal("cannot-adopt", () => gil.adopt(lab.root, "Late"));
  lab.edit({ late: null });
  await lab.refusal("cannot-amend", () => lab.next({ amend: "Late", check: "true" }));
  await lab.refusal("bad-report", () => lab.next({ ...HANDOFF, "next_direction.action": "open_child" }));
  await lab.next(HANDOFF);
  await lab.refusal("bad-report", () => lab.next({ handoff_summary: "Over", verdict: "failure" }));
  const { chain, baseline } = await lab.next({ handoff_summary: "Doubling works" });
  assert.deepEqual([chain.status, chain.verdict, chain.goal], ["closed", "success", INTERVIEW.statement]);

  await lab.refusal("no-goal", () => lab.define());
  const successor = await gil.open(lab.root, "chain");
  assert.deepEqual([successor.chain.ref, successor.chain.goal, successor.baseline], ["chain:C2", null, baseline]);
  assert.match((await gil.context(lab.root)).text, /# Earlier Chains\nchain:C1, success: .* Doubling works/);
});

Deno.test("a change adopted while the end of a Chain waits must pass its acceptance checks too", async () => {
  using lab = await startedLab({ ...BROKEN, ...FIX }, { check: CHECK });
  await lab.next(CLOSING);
  lab.edit(WRONG_FIX);
  await gil.adopt(lab.root, "Pulled");
  await lab.refusal("acceptance-unmet", () => lab.next({ approved: "yes" }));
  await lab.next({ approved: "no" });
  assert.equal((await lab.approved({ ...CLOSING, chain_verdict: "failure" })).chain.verdict, "failure");
});

Deno.test("a failed Cycle can go back to any successful ancestor, and to nothing else", async () => {
  using lab = await startedLab({ file: "first" });
  await lab.attempt({ file: "second" }, {});
  await lab.succeed();
  await lab.attempt({ file: "third" }, {});
  const failTo = (target) => lab.next(conclusion("failure", { "next_direction.target_cycle_ref": target }));
  assert.match((await lab.refusal("bad-report", () => failTo("C3"))).message, /cycle:C1, cycle:C2\./);
  await failTo("C1");
  await gil.revisit(lab.root);
  assert.equal(lab.read("file"), "first");
  const { cycle } = await lab.next(INTERVIEW);
  assert.deepEqual([cycle.ref, cycle.parent, cycle.revisitFrom], ["cycle:C4", "cycle:C1", "cycle:C3"]);
});

Deno.test("a goal's check that can never run is refused before the person is asked", async () => {
  using lab = await startedLab();
  for (const check of ["nmp test", "<shell commands that must pass, one a line>"]) {
    await lab.refusal("check-cannot-run", () => lab.next({ ...INTERVIEW, check }));
  }
  await lab.refusal("bad-report", () => lab.next({ ...INTERVIEW, check: `\`${CHECK}\`` }));
  assert.equal((await lab.next({ ...INTERVIEW, check: ["sleep 600", "./not-written-yet"] })).waitingFor, "approval");
});

Deno.test("the person who is asked to end a Chain is shown its goal and what its checks said", async () => {
  using lab = await startedLab({ ...BROKEN, ...FIX }, { check: CHECK });
  await lab.next(CLOSING);
  const { stdout } = await lab.onTerminal("gil approve", "n\n");
  assert.match(stdout, /The goal was:\s+\| The importer accepts German dates\s+\[fact\] PASS sh tests\/all\.sh/);
});

Deno.test("a comment that came with the goal's approval stays with the goal", async () => {
  using lab = await startedLab();
  await lab.next(INTERVIEW);
  await lab.next({ approved: "yes", note: "Keep the first line" });
  await lab.next(HANDOFF);
  await lab.define();
  for (const view of ["context", "status", "story"]) assert.match(await lab.sh(`gil ${view}`), /Keep the first line/);
});
