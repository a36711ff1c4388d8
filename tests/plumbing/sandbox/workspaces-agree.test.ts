import assert from "node:assert/strict";
import * as fc from "fast-check";
import { project } from "../../support/project.ts";
import { Bench } from "../../support/sandbox.ts";

const path = fc.array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
const COMMANDS = [
  (one, other) => `echo ${other} > ${one}`,
  (one) => `echo more >> ${one}`,
  (one) => `mkdir -p ${one}`,
  (one) => `rm -rf ${one}`,
  (one) => `rm -rf ${one}; mkdir ${one}`,
  (one) => `rm -rf ${one}; echo new > ${one}`,
  (one, other) => `mv ${one} ${other}`,
  (one, other) => `cp -R ${one} copied; mv copied ${other}`,
  (one, other) => `ln -s nowhere/${other} ${one}`,
  (one) => `chmod 700 ${one}`,
  (one) => `touch ${one}`,
];
const command = fc.tuple(fc.constantFrom(...COMMANDS), path, path).map(([make, one, other]) => make(one, other));
const script = fc.array(command, { minLength: 3, maxLength: 10 }).map((lines) => lines.join("\n"));

Deno.test("an overlay on any base, a copy and an unconfined run give the same output tree", async () => {
  using p = project({ "a/a/a": "1", "a/a/b": "2", "a/b": "3", "b/a": "4", "b/c/c": "5", c: "6" });
  using bench = new Bench(p);
  const base = await bench.capture();
  // While this holds the first base at its tree, other overlays have to make up the difference.
  await using _ = await bench.occupy("overlay", base);
  const outputOf = async (kind, tree, text) => (await bench.run(kind, tree, text)).outputTree;

  await fc.assert(
    fc.asyncProperty(script, script, async (first, second) => {
      let tree = base;
      for (const text of [first, second]) {
        const [expected, ...others] = await Promise.all(
          ["unconfined", "overlay", "copy"].map((kind) => outputOf(kind, tree, text)),
        );
        for (const actual of others) assert.deepEqual(bench.list(actual), bench.list(expected));
        tree = expected;
      }
    }),
    { seed: 20, numRuns: 30 },
  );
});
