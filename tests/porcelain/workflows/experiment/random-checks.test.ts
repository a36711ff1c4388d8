import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readEvents } from "../../../../plumbing/journal/read.ts";
import { openStore } from "../../../../plumbing/store/store.ts";
import * as gil from "../../../../porcelain/mod.ts";
import { BROKEN, CHECK, FIX, GUTTED, startedLibraryProject, WRONG_FIX } from "../../../support/experiments.ts";
import { ANALYSIS, conclusion, HYPOTHESIS, VERIFY } from "../../../support/reports.ts";
import { seededRuns } from "../../../support/sampling.ts";

const EDITS = [FIX, FIX, WRONG_FIX, GUTTED, BROKEN];

const MOVES = [
  ...EDITS.map((files) => (p) => p.edit(files)),
  ...Array(3).fill((p) => p.define()),
  ...Array(3).fill((p) => p.next(VERIFY)),
  ...Array(4).fill((p) => p.succeed()),
  ...Array(2).fill((p) => gil.restore(p.root)),
  ...Array(2).fill((p) => gil.revisit(p.root)),
  (p) => p.next(conclusion("failure")),
  (p) => p.next({ ...ANALYSIS, ...HYPOTHESIS }),
  (p) => gil.adopt(p.root, "Pulled", ["double.sh"]),
];

/** From the sandbox's own events, and none of the workflow's: whether the check was seen to pass on this tree. */
function hasPassed(events, tree) {
  return events.some(({ type, data }) =>
    type === "process.settled" && data.tree === tree && data.argv.at(-1) === CHECK && data.exitCode === 0
  );
}

Deno.test("under random moves the Journey only grows, and every success has a passing receipt for its tree", async () => {
  const seen = { successes: 0, refused: 0 };
  const moves = fc.array(fc.noBias(fc.nat(MOVES.length - 1)), { minLength: 130, maxLength: 130 });
  const property = fc.asyncProperty(moves, async (choices) => {
    using p = await startedLibraryProject();
    let before = { knowledge: [], wills: [] };
    for (const choice of choices) {
      try {
        await MOVES[choice](p);
      } catch (refusal) {
        assert.equal(refusal.status, 1, refusal.stack);
        if (refusal.code === "checks-unmet") seen.refused++;
      }
      const { existence } = await gil.story(p.root, { ref: "X1" });
      for (const part of ["knowledge", "wills"]) {
        assert.deepEqual(existence[part].slice(0, before[part].length), before[part]);
      }
      before = existence;
    }

    const { chains: [{ cycles }] } = await gil.story(p.root, { all: true });
    const steps = cycles.flatMap(({ steps }) => steps).filter(({ status }) => status === "closed");
    assert.equal(before.journey, `journey:X1@J${steps.length}`);
    using store = openStore(p.place);
    const receipts = [...readEvents(store, { stream: "sandbox" })];
    for (const { steps } of cycles.filter(({ kind, verdict }) => kind === "experiment" && verdict === "success")) {
      const { snapshot } = steps.at(-1);
      const tree = p.journal().find(({ data }) => data.ref === snapshot).data.tree;
      assert.ok(hasPassed(receipts, tree), `${snapshot} has no passing receipt`);
      assert.match(await p.sh(`gil read-object $(gil list-tree ${tree} | awk '/double/ {print $3}')`), /\* 2/);
      seen.successes++;
    }
  });
  await fc.assert(property, { ...seededRuns(4, 11), endOnFailure: true });
  assert.ok(seen.successes >= 3 && seen.refused >= 3, JSON.stringify(seen));
});
