import assert from "node:assert/strict";
import { planRun } from "../../../../porcelain/mod.ts";
import { project } from "../../../support/project.ts";
import { approved, checkOf, contract, gilRun, refusedRun, saveContract, started } from "../../../support/runs.ts";
import { until } from "../../../support/until.ts";

const FINISH = { tool: "finish", message: "All tests pass." };
const GREET = { tool: "write", path: "greeting.txt", content: "hello" };
const HANG = Symbol("never answers");
const BREAK = Symbol("fails");

function run(command) {
  return { tool: "run", command };
}

function agent(maxRequests = 9) {
  return {
    writer: { kind: "model-agent", model: "tiny", maxRequests },
    checks: [checkOf("test $(cat greeting.txt) = hello")],
  };
}

/** Speaks Ollama's protocol, has the one model `tiny`, and answers each chat with the next action. */
function modelServer(...actions) {
  const prompts = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    if (request.method === "GET") return Response.json({ models: [{ name: "tiny" }] });
    const { model, messages } = await request.json();
    if (model !== "tiny") return Response.json({ error: `model '${model}' not found` }, { status: 404 });
    if (!messages) return Response.json({ model_info: {} });
    prompts.push(messages.map(({ content }) => content).join("\n"));
    const action = actions.shift();
    if (action === HANG) {
      return new Response(new ReadableStream(), { headers: { "content-type": "application/x-ndjson" } });
    }
    if (action === BREAK) return Response.json({ error: "out of memory" }, { status: 500 });
    return Response.json({ message: { content: JSON.stringify({ action }) }, done: true });
  });
  const flags = ["--base-url", `http://127.0.0.1:${server.addr.port}`];
  return { flags, prompts, [Symbol.asyncDispose]: () => server.shutdown() };
}

Deno.test("a model reads, sees a command fail, writes, and is verified by the checks alone", async () => {
  using user = project({ "word.txt": "the word is hello\n", ".env": "KEY=marker-of-secret\n" });
  const reads = ["word.txt", ".env"].map((path) => ({ tool: "read", path }));
  await using server = modelServer(...reads, run("cat .env; touch greeting.txt; exit 4"), GREET, FINISH);
  const state = await started(user, agent(), server);

  assert.deepEqual([state.profile, state.verification, state.modelRequests], ["linux-model-agent-v1", "verified", 5]);
  assert.match(server.prompts.at(-1), /Leave a greeting[^]*the word is hello[^]*failed \(exit 4\)/);
  assert.doesNotMatch(server.prompts.join(), /marker-of-secret/);
  assert.ok(!user.has("greeting.txt"));
  assert.ok((await user.events("--type", "model.replied")).every((event) => event.class === "claim"));
});

Deno.test("a model's closing message erases neither a failed command nor a broken scope", async () => {
  for (
    const [actions, requests, failure] of [
      [[GREET, run("exit 7"), FINISH], 3, /exit 7/],
      [[run("touch other.txt"), GREET, FINISH], 1, /outside its writablePaths: other.txt/],
      [[run("true"), run("true"), run("true"), run("true")], 3, /all 3 of its model requests/],
    ]
  ) {
    using user = project();
    await using server = modelServer(...actions);
    const state = await started(user, agent(3), server);
    assert.deepEqual([state.execution, state.candidateDigest, state.modelRequests], ["failed", null, requests]);
    assert.match(state.failure, failure);
  }
});

Deno.test("work that failed the checks is asked for again, and work that passed is kept", async () => {
  using user = project();
  await using server = modelServer({ ...GREET, content: "bye" }, FINISH, GREET, FINISH);
  const first = await started(user, agent(), server);
  assert.equal(first.verification, "violated");
  const second = await gilRun(user, first.command.split(" ").slice(2));
  assert.deepEqual([second.runId, second.verification, second.modelRequests], ["greeting.2", "verified", 2]);

  const fields = { ...agent(), checks: [checkOf("test -s greeting.txt")] };
  const { contractDigest } = await planRun(user.root, contract(fields));
  const flags = ["--contract", saveContract(user, fields), "--approve", contractDigest, ...server.flags];
  const third = await gilRun(user, ["amend", "greeting.2", ...flags]);
  assert.deepEqual([third.verification, third.tasks[0].adoptedFrom], ["verified", "greeting.2"]);
});

Deno.test("a missing model, or a model's flag without one, is refused before there is a run", async () => {
  using user = project();
  await using server = modelServer();
  const absent = { writer: { ...agent().writer, model: "huge" } };
  assert.equal((await refusedRun(user, [...await approved(user, absent), ...server.flags])).code, "no-model");
  assert.equal((await refusedRun(user, [...await approved(user, {}), ...server.flags])).code, "usage");
  assert.deepEqual((await gilRun(user, ["list"])).runs, []);
});

Deno.test("a failing server and a cancellation each pause the run, and its requests stay spent", async () => {
  using user = project();
  await using server = modelServer(run("echo stale > greeting.txt"), BREAK, HANG, GREET, FINISH);
  const refusal = await refusedRun(user, [...await approved(user, agent()), ...server.flags]);
  assert.deepEqual([refusal.code, refusal.status], ["model-failed", 3]);

  const { command } = await gilRun(user, ["inspect", "greeting"]);
  assert.equal(command, `gil run restart-writer greeting --execute ${server.flags.join(" ")}`);
  const hanging = gilRun(user, command.split(" ").slice(2));
  await until(() => server.prompts.length === 3);
  await gilRun(user, ["cancel", "greeting"]);
  assert.deepEqual([(await hanging).execution, (await hanging).failure], ["paused", "It was cancelled."]);

  const state = await gilRun(user, command.split(" ").slice(2));
  assert.deepEqual([state.verification, state.generation, state.modelRequests], ["verified", 3, 5]);
  assert.doesNotMatch(server.prompts.at(-1), /stale/);
});

Deno.test("a model that never answers is given up on when the time for writing ends", async () => {
  using user = project();
  await using server = modelServer(HANG);
  const state = await started(user, { ...agent(), budget: { workMs: 500 } }, server);
  assert.deepEqual([state.execution, state.failure], ["paused", "The time for writing ran out."]);
});
