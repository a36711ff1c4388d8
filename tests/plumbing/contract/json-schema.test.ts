import { Ajv } from "ajv";
import assert from "node:assert/strict";
import { parseContract } from "../../../plumbing/contract/contract.ts";
import { project } from "../../support/project.ts";
import { checkOf, contract, graph, sh, task } from "../../support/runs.ts";

const FULL = {
  ...{ $schema: "s.json", schemaVersion: "gil.run.v1", apply: "artifact-only" },
  ...{ protect: ["a"], unprotect: ["b"], mounts: ["c"], env: ["D=1"] },
  workspace: { root: ".", baseDigest: "0" },
  checks: [{ ...checkOf("true"), stdout: "" }],
  budget: { workMs: 1, verifyMs: 1, cleanupMs: 1, maxOutputBytes: 1, maxFiles: 1, maxBytes: 1, maxProcesses: 1 },
};
const SAMPLES = [
  contract({ ...FULL, profile: "linux-command-v1" }),
  contract({ writer: { kind: "scripted-agent", steps: [sh("true")], maxRequests: 2 } }),
  contract(graph([task("a", [], "true", { checks: [checkOf("true")] })])),
];
const REPLACEMENTS = [undefined, null, true, 0, 2, 65, 1.5, 1e15, "", "x", "a b", "a\0", "x".repeat(200), [], [1], {}];

/** Relations between fields, which a JSON Schema cannot state. */
const BEYOND_SHAPE = /must name a program|is outside the run's|names no task/;

/** The value with one part replaced, removed or added, in every way. */
function* mutationsOf(value) {
  yield* REPLACEMENTS;
  if (!(value instanceof Object)) return;
  if (!Array.isArray(value)) yield* [{ ...value, extra: 1 }, { ...value, constructor: 1 }];
  for (const key of Object.keys(value)) {
    for (const part of mutationsOf(value[key])) yield Object.assign(structuredClone(value), { [key]: part });
  }
}

function hasRightShape(text) {
  try {
    return Boolean(parseContract(text));
  } catch (error) {
    return error.message.split("\n").slice(1).every((line) => BEYOND_SHAPE.test(line));
  }
}

Deno.test("a validator given the JSON Schema accepts the same shapes as gil", async () => {
  using user = project();
  const validate = new Ajv().compile(JSON.parse(await user.sh("gil parse-contract --schema")));
  const texts = SAMPLES.flatMap((sample) => [sample, ...mutationsOf(sample)]).map((each) =>
    JSON.stringify(each ?? null)
  );
  const accepted = texts.filter((text) => validate(JSON.parse(text)));

  assert.deepEqual(texts.filter((text) => hasRightShape(text) !== accepted.includes(text)), []);
  assert.ok(accepted.length > 100 && texts.length - accepted.length > 1000, `${accepted.length} of ${texts.length}`);
});
