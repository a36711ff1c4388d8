import assert from "node:assert/strict";
import * as fc from "fast-check";
import { editScript, FILES_TO_EDIT } from "../../support/edit-scripts.ts";
import { project } from "../../support/project.ts";
import { seededRuns } from "../../support/sampling.ts";
import { SandboxRunner } from "../../support/sandbox.ts";

Deno.test("an overlay on any base, a copy and an unconfined run give the same output tree", async () => {
  using p = project(FILES_TO_EDIT);
  using runner = new SandboxRunner(p);
  const base = await runner.capture();
  // While this holds the first base at its tree, other overlays have to make up the difference.
  await using _ = await runner.occupy("overlay", base);
  const outputOf = async (kind, tree, text) => (await runner.run(kind, tree, text)).outputTree;

  await fc.assert(
    fc.asyncProperty(editScript, editScript, async (first, second) => {
      let tree = base;
      for (const text of [first, second]) {
        const [expected, ...others] = await Promise.all(
          ["unconfined", "overlay", "copy"].map((kind) => outputOf(kind, tree, text)),
        );
        for (const actual of others) assert.deepEqual(runner.list(actual), runner.list(expected));
        tree = expected;
      }
    }),
    seededRuns(30, 20),
  );
});
