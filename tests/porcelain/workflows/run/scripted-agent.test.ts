import assert from "node:assert/strict";
import { project } from "../../../support/project.ts";
import { gilRun, sh, started, verified } from "../../../support/runs.ts";

function agent(maxRequests, ...steps) {
  return { writer: { kind: "scripted-agent", steps: steps.map(sh), maxRequests } };
}

Deno.test("each step sees the one before, and n steps take n+1 requests", async () => {
  using user = project();
  const run = await verified(user, {
    ...agent(9, "printf hel > greeting.txt", "printf lo >> greeting.txt"),
    checks: [{ claimId: "greets", argv: ["cat", "greeting.txt"], stdout: "hello" }],
  });
  assert.equal(run.modelRequests, 3);
});

Deno.test("a failed step is not erased by the closing message, and no later step runs", async () => {
  using user = project();
  const run = await started(user, agent(9, "true", "exit 7", "true"));
  assert.deepEqual([run.status, run.execution, run.candidateDigest], [1, "failed", null]);
  assert.match(run.failure, /exit 7/);
  assert.equal((await gilRun(user, ["logs", "greeting"])).logs.length, 2);

  const last = (await user.events("--type", "model.replied")).at(-1);
  assert.deepEqual([last.data.reply.kind, last.class], ["finish", "claim"]);
});

Deno.test("an agent with no request left to finish gives no candidate, as its plan warns", async () => {
  using user = project();
  const run = await started(user, agent(1, "true"));
  assert.deepEqual([run.status, run.modelRequests, run.candidateDigest], [1, 1, null]);
  assert.match(await user.sh("gil run plan --contract ../contract.json"), /the steps take 2, so it cannot finish/);
});
