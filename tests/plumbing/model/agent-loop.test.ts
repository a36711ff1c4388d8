import assert from "node:assert/strict";
import { runAgent } from "../../../plumbing/model/agent-loop.ts";
import { scriptedModel, STEP_TOOL } from "../../../plumbing/model/scripted-model.ts";

const CALL = { kind: "call", tool: STEP_TOOL, input: { step: 0 } };
const FINISH = { kind: "finish", message: "All passed." };

function agent(model, { requests = 10, signal, onCall = () => false } = {}) {
  const seen = { requests: 0, inputs: [] };
  const call = (input) => Promise.resolve(seen.inputs.push(input) && { isError: onCall(input), text: "ran" });
  const end = runAgent({
    ...{ goal: "Tidy up", model, signal, tools: [{ name: STEP_TOOL, description: "Runs a step", call }] },
    spendRequest: () => seen.requests < requests && ++seen.requests > 0,
    onReply() {},
  });
  return { seen, end };
}

Deno.test("the scripted model asks for n steps in n+1 requests", async () => {
  const { seen, end } = agent(scriptedModel(3));
  assert.equal((await end).ended, "finished");
  assert.deepEqual(seen, { requests: 4, inputs: [{ step: 0 }, { step: 1 }, { step: 2 }] });
});

Deno.test("the scripted model asks for nothing after a failed step", async () => {
  const { seen, end } = agent(scriptedModel(3), { onCall: ({ step }) => step === 1 });
  await end;
  assert.deepEqual(seen.inputs, [{ step: 0 }, { step: 1 }]);
});

Deno.test("a model that never finishes is asked no more often than allowed", async () => {
  let asked = 0;
  const { end } = agent({ reply: () => Promise.resolve(++asked && CALL) }, { requests: 3 });
  assert.deepEqual([await end, asked], [{ ended: "out-of-requests" }, 3]);
});

Deno.test("a model that invents a tool is told so, and is given no way to call one itself", async () => {
  let told;
  const { seen, end } = agent({
    reply(conversation) {
      told = conversation;
      return Promise.resolve(told.exchanges.length === 0 ? { ...CALL, tool: "constructor" } : FINISH);
    },
  });
  assert.deepEqual(await end, { ended: "finished", message: "All passed." });
  assert.deepEqual(told.exchanges[0].result, { isError: true, text: "There is no tool called constructor." });
  assert.deepEqual([told.tools, seen.inputs], [[{ name: STEP_TOOL, description: "Runs a step" }], []]);
});

Deno.test("a reply that arrives after cancellation runs no tool", async () => {
  const controller = new AbortController();
  const { seen, end } = agent({ reply: () => Promise.resolve(controller.abort() ?? CALL) }, controller);
  await assert.rejects(end, { name: "AbortError" });
  assert.deepEqual(seen, { requests: 1, inputs: [] });
});

Deno.test("a model's failure ends the loop, and its request stays spent", async () => {
  const { seen, end } = agent({ reply: () => Promise.reject(new Error("no server")) });
  await assert.rejects(end, /no server/);
  assert.equal(seen.requests, 1);
});
