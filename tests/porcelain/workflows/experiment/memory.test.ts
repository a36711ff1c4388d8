import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import { FIX, LibraryProject, startedLibraryProject, WRONG_FIX } from "../../../support/experiments.ts";
import { conclusion, HANDOFF, INTERVIEW } from "../../../support/reports.ts";

Deno.test("a Memory is a claim that context shows from before the start until it is retired", async () => {
  using p = new LibraryProject();
  await p.transcript(`
    $ gil remember ' '; ls -A
    gil: A Memory cannot be blank...memory
    $ gil remember '[fact] 한국어로 답하세요' --when 'talking to them'
    Kept as memory:M1...
    $ gil remember Never push
    Kept as memory:M2...
    $ gil remember 'Never push '
    Kept as memory:M2...
    $ gil context
    # Remember
    memory:M1 [claim] (fact) 한국어로 답하세요 | When: talking to them
    memory:M2 [claim] Never push
    ...
    $ gil remember --retire m1
    Retired memory:M1.
    $ gil remember
    memory:M2 [claim] Never push
    $ gil remember --retire K2
    gil: There is no Memory "K2"...
    [exit 1]
    $ gil remember Later --retire M2
    ...
    [exit 2]
    $ gil remember Third
    Kept as memory:M3...
  `);
  assert.deepEqual((await p.events()).map((event) => event.class), Array(4).fill("claim"));
  assert.doesNotMatch((await gil.context(p.root)).text, /M1/);
});

Deno.test("Memories have limits, and the most that there can be leave room for the rest of context", async () => {
  using p = await startedLibraryProject();
  await p.attempt(WRONG_FIX);
  await p.next(conclusion("failure"));
  await p.refusal("bad-memory", () => gil.remember(p.root, "x".repeat(2001)));
  for (let number = 1; number <= 200; number++) await gil.remember(p.root, `Rule ${number} ${"word ".repeat(20)}`);
  await p.refusal("bad-memory", () => gil.remember(p.root, "One more"));

  const { text } = await gil.context(p.root);
  assert.match(text, /Rule 200 .*\n\(\d+ left out: gil remember\)[^]*# Failed approaches\nstep:C2\/S2/);
  await gil.retire(p.root, "memory:M1");
  assert.equal((await gil.remember(p.root, "One more")).memory.ref, "memory:M201");
});

Deno.test("the Existence keeps the Knowledge and Wills of an abandoned branch, and each names its Step", async () => {
  using p = new LibraryProject();
  await gil.start(p.root, { unattended: true });
  await p.approved({ ...INTERVIEW, relation: "Use plain words" });
  await p.next(HANDOFF);
  await p.attempt(WRONG_FIX, {});
  await p.next(conclusion("failure", { lesson: "Not times three" }));
  await gil.revisit(p.root);
  await p.attempt(FIX, {});
  await gil.remember(p.root, "Old");
  await gil.retire(p.root, "M1");

  await p.transcript(`
    $ gil story X1
    existence:X1, at journey:X1@J12
    relation:R1 [claim] Use plain words

    Memory
      memory:M1 (retired) [claim] Old

    Knowledge
      knowledge:K1 (step:C1/S4) [claim] success: The files are German
      knowledge:K2 (step:C2/S5) [claim] failure: Not times three

    Done Wills
      will:W1 [claim] Accept dots...
      will:W2 [claim] Accept dots...
  `);
  const origins = { "knowledge:K2": "C2/S5", w2: "C3/S3", "journey:X1@J5": "C2/S1", J1: "C1/S1", R1: "C1/S2" };
  for (const [ref, step] of Object.entries(origins)) {
    assert.equal((await gil.story(p.root, { ref })).chains[0].cycles[0].steps[0].ref, `step:${step}`);
  }
  for (const ref of ["K3", "will:K1", "X2", "M2"]) await p.refusal("not-found", () => gil.story(p.root, { ref }));
});
