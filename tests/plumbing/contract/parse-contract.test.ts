import assert from "node:assert/strict";
import { parseContract } from "../../../plumbing/contract/contract.ts";
import { project } from "../../support/project.ts";
import { checkOf, contract, graph, task } from "../../support/runs.ts";

const GOOD = JSON.stringify(contract());

function parse(fields) {
  return parseContract(JSON.stringify(contract(fields)));
}

function withText(members) {
  return `${GOOD.slice(0, -1)},${members}}`;
}

function pathsIn(message) {
  return Array.from(message.matchAll(/^ {2}(\$\S*)/gm), (match) => match[1]);
}

function refusalOf(input) {
  try {
    parseContract(typeof input === "string" ? input : JSON.stringify(contract(input)));
  } catch (error) {
    assert.deepEqual([error.code, error.status], ["bad-contract", 2], error.stack);
    return error.message;
  }
  assert.fail("the contract was accepted");
}

function writing(id, dependsOn, ...writablePaths) {
  return task(id, dependsOn, "true", { writablePaths });
}

const BAD = {
  "a verdict of its own": [{ approved: true, verified: true }, "$.approved", "$.verified"],
  "a nested unknown field": [{ checks: [{ ...checkOf("true"), passed: true }] }, "$.checks[0].passed"],
  "fields named like an object's own": [withText('"__proto__":{},"constructor":1'), "$.__proto__", "$.constructor"],
  "a missing field": [{ goal: undefined }, "$.goal"],
  "no checks": [{ checks: [] }, "$.checks"],
  "a repeated claim": [{ checks: [checkOf("true"), checkOf("false")] }, "$.checks[1].claimId"],
  "a repeated key": [withText('"budget":{"workMs":1,"workMs":2}'), "$.budget.workMs"],
  "a repeated key in another spelling": [withText('"\\u0072unId":"other"'), "$.runId"],
  "half a character": [withText('"env":["A=1","B=\\ud800"]'), "$.env[1]"],
  "arrays for objects": [{ budget: [], workspace: [] }, "$.budget", "$.workspace"],
  "a run id that is a path": [{ runId: "../x" }, "$.runId"],
  "a shell line for a writer": [{ writer: "make fix" }, "$.writer"],
  "a writer with no program": [{ writer: [""] }, "$.writer[0]"],
  "a NUL in an argument": [{ writer: ["echo", "a\0b"] }, "$.writer[1]"],
  "an argument that Linux cannot pass": [{ writer: ["echo", "é".repeat(90_000)] }, "$.writer"],
  "a command that Linux cannot pass": [{ writer: Array(30).fill("x".repeat(90_000)) }, "$.writer"],
  "an unknown kind of writer": [{ writer: { kind: "oracle" } }, "$.writer.kind"],
  "a profile that disagrees": [{ profile: "linux-command-dag-v1" }, "$.profile"],
  "budgets that are not positive, whole and bounded": [
    { budget: { workMs: 0, verifyMs: 2 ** 31, maxFiles: 1.5, maxBytes: "1" } },
    ...["workMs", "verifyMs", "maxFiles", "maxBytes"].map((name) => `$.budget.${name}`),
  ],
  "paths that leave the workspace or are not literal": [
    { writablePaths: ["/etc", "../x", "a/../b", "~/x", "C:\\x", "src/*.ts", "a/.git/hooks", ".GIL", "a/".repeat(200)] },
    ...Array.from({ length: 9 }, (_, index) => `$.writablePaths[${index}]`),
  ],
  "a repeated task": [graph([task("a", []), task("a", [])]), "$.writer.tasks[1].id"],
  "an unknown dependency": [graph([task("a", ["b"])]), "$.writer.tasks[0].dependsOn[0]"],
  "a task that depends on itself": [graph([task("a", ["a"])]), "$.writer.tasks[0].dependsOn"],
  "a cycle": [graph([task("a", ["b"]), task("b", ["c"]), task("c", ["b"])]), "$.writer.tasks[1].dependsOn"],
  "a task outside the run's scope": [
    { ...graph([writing("a", [], "src2")]), writablePaths: ["src"] },
    "$.writer.tasks[0].writablePaths[0]",
  ],
  "siblings whose scopes overlap": [
    graph([writing("a", [], "./src/"), writing("b", [], "other", "src/x")]),
    "$.writer.tasks[1].writablePaths[1]",
  ],
  "too many tasks": [graph(Array.from({ length: 1001 }, (_, index) => task(`t${index}`, []))), "$.writer.tasks"],
  "too many tasks at once": [graph([task("a", [])], 65), "$.writer.maxConcurrentTasks"],
  "text that is not JSON": ["{runId: 1}", "$"],
  "no text": ["", "$"],
  "null for a contract": ["null", "$"],
  "an array for a contract": ["[]", "$"],
};

for (const [name, [input, ...paths]] of Object.entries(BAD)) {
  Deno.test(`a contract with ${name} is refused at its JSON path`, () => {
    assert.deepEqual(pathsIn(refusalOf(input)), paths);
  });
}

Deno.test("a bad contract exits 2 with every problem, and leaves nothing behind", async () => {
  using user = project({ "c.json": JSON.stringify(contract({ bugdet: {}, goal: 3, writablePaths: ["/x"] })) });
  for (const command of ["parse-contract", "run plan --contract", "run start --approve x --contract"]) {
    const { code, stdout, stderr } = await user.run(["gil", ...command.split(" "), "c.json"]);
    assert.deepEqual([code, stdout, pathsIn(stderr)], [2, "", ["$.goal", "$.bugdet", "$.writablePaths[0]"]]);
    assert.match(stderr, /Did you mean budget\?/);
  }
  assert.equal(await user.sh("ls -A"), "c.json");
});

Deno.test("a file that is missing, endless or not text is a bad contract", async () => {
  using user = project({ "binary": new Uint8Array([0x7b, 0xff, 0x7d]) });
  for (const command of ["gil parse-contract missing", "gil parse-contract binary", "yes | gil parse-contract"]) {
    const { code, stderr } = await user.run(["sh", "-c", command]);
    assert.deepEqual([code, pathsIn(stderr)], [2, ["$"]], stderr);
  }
});

Deno.test("oversized and deeply nested input gets a short refusal", () => {
  assert.match(refusalOf(withText(`"x":${"[".repeat(20)}${"]".repeat(20)}`)), /\$\.x\[0\]\S+ is nested too/);
  assert.match(refusalOf(" ".repeat(9 << 20) + GOOD), /larger than 8 MiB/);
  assert.deepEqual(pathsIn(refusalOf({ goal: "\n".repeat(4_000_000) })), ["$.goal"]);
  assert.deepEqual(pathsIn(refusalOf({ checks: Array(400_000).fill({}) })), ["$.checks[0].claimId"]);
  assert.match(refusalOf({ writablePaths: Array(5000).fill(1) }), /\[49\] .*\n {2}and more$/);
});

Deno.test("the canonical form has its defaults, and parses to itself", async () => {
  using user = project();
  const stdin = JSON.stringify(contract({ writablePaths: ["./b/", "a//x", "b"], $schema: "s.json" }));
  const canonical = await user.sh("gil parse-contract", { stdin });
  const { writablePaths, profile, apply, budget, $schema } = JSON.parse(canonical);

  assert.deepEqual([writablePaths, profile, apply], [["a/x", "b"], "linux-command-v1", "on-approval"]);
  assert.deepEqual([budget.workMs, $schema], [7_200_000, undefined]);
  assert.equal(await user.sh("gil parse-contract", { stdin: canonical }), canonical);
});

Deno.test("text that looks like JSON inside a string is only text", () => {
  const goal = '{"goal": 1, "goal": [[[[[[[[[[[[[[[[[[[[ \\" 😀 \\';
  assert.equal(parse({ goal }).goal, goal);
});

Deno.test("a chain of 1,000 tasks may share one scope", () => {
  const tasks = Array.from({ length: 1000 }, (_, at) => writing(`t${at}`, at > 0 ? [`t${at - 1}`] : [], "src"));
  assert.equal(parse(graph(tasks)).writer.tasks.length, 1000);
});

Deno.test("OMK's contracts are accepted in each of its profiles", () => {
  const writers = {
    "linux-command-v1": ["/bin/true"],
    "linux-scripted-agent-v1": { kind: "scripted-agent", steps: [["/bin/true"]], maxRequests: 1 },
    "linux-command-dag-v1": { kind: "command-dag", tasks: [task("greeting.txt", [])] },
  };
  for (const [profile, writer] of Object.entries(writers)) {
    const parsed = parse({
      ...{ schemaVersion: "omk.verified-run.v1", profile, writer, apply: "artifact-only" },
      workspace: { root: "/srv/project", baseDigest: "0".repeat(64) },
      checks: [{ claimId: "silent", argv: ["/bin/true"], stdout: "" }],
      budget: { workMs: 900, verifyMs: 900, cleanupMs: 900_000, maxOutputBytes: 90, maxFiles: 9, maxBytes: 90 },
    });
    assert.deepEqual([parsed.profile, parsed.apply, parsed.checks[0].stdout], [profile, "artifact-only", ""]);
  }
});
