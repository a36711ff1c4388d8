import assert from "node:assert/strict";
import { project, REPOSITORY } from "../../../support/project.ts";
import { approved, checkOf, contract, gilRun, refusedRun, sh, started, verified } from "../../../support/runs.ts";

Deno.test("list, logs, diff and artifact show a run, and journal nothing", async () => {
  using user = project({ "greeting.txt": "hi\n" });
  await verified(user, { writer: sh("echo hello > greeting.txt; printf 'said \\033]0;title\\007\\n'") });
  await started(user, { runId: "broken", goal: "Two\nlines", writer: sh("echo why >&2; exit 4") });
  const events = await user.events();

  await user.transcript(String.raw`
    $ gil run list
    greeting  verified     Leave a greeting
    broken    failed       Two lines
    $ gil run logs broken
    [writer, generation 1] sh -c 'echo why >&2; exit 4' (exit 4)
      | why
    $ gil run diff greeting | tail -n 2
    -hi
    +hello
    $ gil run artifact greeting --path ./greeting.txt --json
    {"encoding":"base64","data":"aGVsbG8K"}
    $ gil run inspect broken
    Run broken: failed
    ...
      | why
    ...
  `);
  assert.ok(!(await user.sh("gil run logs greeting")).includes("\x1b"));
  assert.deepEqual(await user.events(), events);

  const refusals = [
    ["no-run", "inspect greting"],
    ["no-candidate", "diff broken"],
    ["not-verified", "evidence broken"],
    ["bad-tasks", "logs greeting --task other"],
    ["not-found", "artifact greeting --path ../project/greeting.txt"],
    ["stale-candidate", "artifact greeting --path greeting.txt --candidate 0"],
  ];
  for (const [code, line] of refusals) assert.equal((await refusedRun(user, line.split(" "))).code, code);
  assert.equal((await refusedRun(user, await approved(user))).code, "run-exists");
});

Deno.test("an artifact is its exact bytes", async () => {
  using user = project();
  await verified(user, { writer: sh("printf '\\377\\0\\r\\n\\033' > greeting.txt") });
  assert.equal(await user.sh("gil run artifact greeting --path greeting.txt | od -An -tx1"), " ff 00 0d 0a 1b");
});

Deno.test("evidence binds the contract, and holds only for the candidate's files and a passing verdict", async () => {
  using user = project();
  const run = await verified(user, { writablePaths: ["."], writer: sh("touch made") });
  await started(user, { runId: "wrong", checks: [checkOf("false")] });
  const { predicate } = JSON.parse(atob((await gilRun(user, ["evidence", "greeting"])).payload));
  assert.deepEqual(
    [predicate.runId, predicate.contractDigest, predicate.baseDigest, predicate.tree, predicate.generation],
    ["greeting", run.contractDigest, run.baseDigest, run.candidateDigest, 1],
  );

  await user.sh("gil key > ../key.pem; for id in greeting wrong; do gil run evidence $id > ../$id.json; done");
  const verify = (id) => user.run(["gil", "verify-evidence", `../${id}.json`, "--key", "../key.pem", "--tree", "."]);
  assert.deepEqual([(await verify("greeting")).code, (await verify("wrong")).code], [1, 1]);
  await user.sh("gil run apply greeting --execute");
  const { code, stderr } = await verify("greeting");
  assert.equal(code, 0, stderr);
});

Deno.test("the library does what the commands do, and throws their refusals", async () => {
  using user = project({ "notes": "" });
  await user.sh("git init -q && git add -A && git commit -qm Base");
  const stdin = `
    import * as gil from "${REPOSITORY}/dist/lib/gil/mod.js";
    const contract = ${JSON.stringify(contract())};
    const where = { stateDir: "../state" };
    const { contractDigest: approve } = await gil.planRun(".", contract, where);
    const codeOf = (promise) => promise.catch((error) => error instanceof gil.Refusal && error.code);
    console.log(JSON.stringify([
      await codeOf(gil.planRun(".", { ...contract, verified: true })),
      await codeOf(gil.planRun(".", undefined)),
      await codeOf(gil.startRun(".", contract, { ...where, approve: "0" })),
      (await gil.startRun(".", contract, { ...where, approve })).verification,
      (await gil.listRuns(".", where)).runs.length,
      (await gil.runLogs(".", "greeting", { ...where, task: "writer" })).logs.length,
      (await gil.runDiff(".", "greeting", where)).changes[0].path,
      (await gil.runEvidence(".", "greeting", where)).payloadType,
      new TextDecoder().decode(await gil.runArtifact(".", "greeting", "greeting.txt", where)),
      await codeOf(gil.resumeRun(".", "greeting", where)),
      (await gil.publishRun(".", "greeting", "HEAD", where)).ref,
      (await gil.applyRun(".", "greeting", where)).save,
      await gil.inspectRun(".", "greeting", where),
    ]));`;
  assert.deepEqual(JSON.parse(await user.sh(`${Deno.execPath()} run --allow-all -`, { stdin })), [
    ...[
      "bad-contract",
      "bad-contract",
      "not-approved",
      "verified",
      1,
      1,
      "greeting.txt",
      "application/vnd.in-toto+json",
    ],
    ...["hello", "finished", "refs/gil/accepted", "save:1"],
    JSON.parse(await user.sh("gil run inspect greeting --state-dir ../state --json")),
  ]);
});

Deno.test("a line break in a command is never shown as a space", async () => {
  using user = project();
  await started(user, { writer: sh("true # note\nexit 3") });
  assert.match(await user.sh("gil run logs greeting"), /'true # note\\nexit 3' \(exit 3\)/);
  assert.match(await user.sh("gil run inspect greeting"), /'true # note\\nexit 3' failed/);
  const { stdout } = await user.run(["gil", "check", "--", ...sh("exit 0\nfalse")]);
  assert.match(stdout, /^PASS sh -c 'exit 0\\nfalse'/);
});
