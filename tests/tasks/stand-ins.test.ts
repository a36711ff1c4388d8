import * as fc from "fast-check";
import assert from "node:assert/strict";
import path from "node:path";
import util from "node:util";
import * as portable from "../../.tasks/stand-ins/path.js";
import { parseArgs } from "../../.tasks/stand-ins/util.cjs";
import { seededRuns } from "../support/sampling.ts";

const SEEDED = seededRuns(2000, 7);
const joined = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((chosen) => chosen.join(""));

Deno.test("the stand-in's path functions agree with the runtime's", async () => {
  const typed = joined("/", "/", ".", "..", "a", "ab", "\\", "한", " ");
  await fc.assert(
    fc.property(typed, typed, (a, b) => {
      for (const name of ["join", "resolve", "relative"]) assert.equal(portable[name](a, b), path[name](a, b), name);
      for (const name of ["dirname", "basename", "isAbsolute"]) assert.equal(portable[name](a), path[name](a), name);
      assert.equal(portable.posix.normalize(a), path.posix.normalize(a));
    }),
    SEEDED,
  );
});

Deno.test("the stand-in splits a command line as the runtime would", async () => {
  const options = { a: { type: "string", short: "s" }, b: { type: "boolean", short: "z" } };
  await fc.assert(
    fc.property(fc.array(joined("-", "--", "a", "b", "s", "z", "="), { maxLength: 4 }), (args) => {
      const request = { args, options, strict: false, tokens: true };
      assert.deepEqual(parseArgs(request).tokens, util.parseArgs(request).tokens);
    }),
    SEEDED,
  );
});
