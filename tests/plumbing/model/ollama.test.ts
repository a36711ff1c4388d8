import assert from "node:assert/strict";
import * as v from "valibot";
import { chooseProvider } from "../../../plumbing/model/choose-provider.ts";
import { ollamaAddress, OllamaProvider, probeOllama } from "../../../plumbing/model/ollama.ts";
import { callStructured } from "../../../plumbing/model/structured-call.ts";
import {
  chatReply,
  deadAddress,
  endsUnfinished,
  fails,
  failsMidStream,
  scriptedOllama,
  serve,
  stalls,
} from "../../support/ollama.ts";

const Reply = v.object({ word: v.pipe(v.string(), v.check((word) => word.length < 5000, "Too long")) });
const GOOD = { word: "yes" };
const TOO_LONG = "the input length exceeds the context length";
const MLX_TOO_LONG = "input length (9000 tokens) exceeds the model's maximum context length (8192 tokens)";

/** Its prompt takes all the room that there is. */
async function call({ url }, options) {
  const compose = (room, format) => ({ system: format, user: "word ".repeat((room - format.length) / 5) });
  return callStructured(await chooseProvider({ baseUrl: url, ...options }), {
    schema: Reply,
    replyShare: 1 / 8,
    compose,
  });
}

Deno.test("every request forbids cutting, keeps num_ctx, and has the schema both ways with no size in it", async () => {
  using server = scriptedOllama(["No.", GOOD]);
  await call(server);
  for (const { model, truncate, shift, think, keep_alive, options, format, prompt } of server.requests) {
    assert.deepEqual([model, truncate, shift, think, keep_alive], ["gemma4:26b", false, false, false, 600]);
    assert.deepEqual([options.num_ctx, options.num_predict], [16_384, 2048]);
    assert.deepEqual(format, { type: "object", properties: { word: { type: "string" } }, required: ["word"] });
    assert.match(prompt, /in this shape: \{"word": string\}/);
  }
});

Deno.test("a reply that is cut short or breaks the schema is asked for again with the error", async () => {
  const cut = chatReply(JSON.stringify({ word: "cut" }), { done_reason: "length" });
  using server = scriptedOllama([cut, { word: "x".repeat(5000) }, '```json\n{"word": "yes"}\n```']);
  assert.deepEqual(await call(server), GOOD);
  assert.match(server.requests[1].prompt, /not accepted\. It was cut short/);
  assert.match(server.requests[2].prompt, /not accepted\. word: Too long\.$/);
});

Deno.test("the budget follows a model with a shorter context, and shrinks when the server refuses a prompt", async () => {
  using server = scriptedOllama([fails(400, TOO_LONG), GOOD], { contextLength: 2048 });
  assert.deepEqual(await call(server), GOOD);
  const [first, second] = server.requests.map(({ prompt }) => prompt.length);
  assert.ok(first < 2048 * 3 && second < first * 0.7, `${first}, then ${second}`);
});

for (
  const [name, reply, code, message, options] of [
    ["three broken replies", () => "{", "bad-reply", /in 3 attempts. Of the last: It is not JSON/],
    ["an overlong prompt", () => fails(400, TOO_LONG), "prompt-too-long", /exceeds the context length/],
    ["an overlong prompt on MLX", () => fails(500, MLX_TOO_LONG), "prompt-too-long", /maximum context/],
    ["a reply that repeats itself", endsUnfinished, "bad-reply", /in 3 attempts.*repeated one token/],
    ["a silent cut", () => chatReply("{}", { prompt_eval_count: 9 }), "prompt-too-long", /read only 9 tokens/],
    ["an error in mid-stream", () => failsMidStream("out of memory"), "model-failed", /out of memory/],
    ["a full queue", () => fails(503, "server busy"), "model-busy", /server busy/],
    ["a reply that stalls", stalls, "model-timeout", /within 1s/, { timeoutSeconds: 1 }],
    ["a missing model", GOOD, "no-model", /no model nope. Installed: gemma4:26b, scripted:latest/, { model: "nope" }],
  ]
) {
  Deno.test(`${name} is refused as ${code}`, async () => {
    using server = scriptedOllama(reply);
    await assert.rejects(call(server, options), { code, message, status: 3 });
  });
}

Deno.test("no server, or one that is not Ollama, is named without its password", async () => {
  using page = serve(() => new Response("<html>"));
  using missing = serve(() => new Response("Not found", { status: 404 }));
  for (const address of [deadAddress(), page.url, missing.url]) {
    const url = address.replace("//", "//me:hunter22@");
    await assert.rejects(call({ url }), {
      code: "no-model-server",
      message: new RegExp(`at ${address}: `),
      hint: /ollama serve/,
    });
    assert.equal((await probeOllama(ollamaAddress(url))).answers, false);
  }
});

Deno.test("a model that Ollama serves from elsewhere is sent no prompt", async () => {
  const asked = [];
  using server = serve(({ url }) => (asked.push(url), Response.json({ remote_host: "https://example.com" })));
  for (const model of ["big:120b-cloud", "renamed"]) {
    await assert.rejects(call(server, { model }), { code: "not-local" });
  }
  assert.deepEqual(asked, [`${server.url}/api/show`]);
});

Deno.test("an address may be written in any of Ollama's ways", () => {
  const written = ["", "0.0.0.0", "::", "::1", ":80", "box:1/llm", "[::1]", ' "https://box" '];
  assert.deepEqual(written.map((text) => ollamaAddress(text).href), [
    "http://127.0.0.1:11434/",
    "http://127.0.0.1:11434/",
    "http://[::1]:11434/",
    "http://[::1]:11434/",
    "http://127.0.0.1/",
    "http://box:1/llm",
    "http://[::1]:11434/",
    "https://box/",
  ]);
});

Deno.test("the release that does not count a cached prompt is not taken to have cut it", async () => {
  using server = scriptedOllama([chatReply(JSON.stringify(GOOD), { prompt_eval_count: 9 })], { version: "0.30.0" });
  assert.deepEqual(await call(server), GOOD);
});

Deno.test("a model whose thinking cannot be turned off is told to think little", async () => {
  using server = scriptedOllama([GOOD], { family: "gptoss" });
  await call(server);
  assert.equal(server.requests[0].think, "low");
});

Deno.test(
  "Ollama's own service is refused before any request",
  { permissions: { net: false, env: true } },
  async () => {
    // Deno refuses the request if one is made.
    const address = ollamaAddress("ollama.com");
    const provider = new OllamaProvider({ model: "big", address, numCtx: 2048, timeoutMs: 1000, keepAlive: 0 });
    await assert.rejects(provider.contextTokens(), { code: "not-local" });
  },
);
