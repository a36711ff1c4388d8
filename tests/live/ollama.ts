/** What gil assumes of Ollama, tried on a real server with a small model. Run by `deno task test:live`. */
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import * as v from "valibot";
import { chooseProvider } from "../../plumbing/model/choose-provider.ts";
import { GATHER } from "../../plumbing/model/nodes/gather.ts";
import { callNode } from "../../plumbing/model/nodes/node.ts";
import { REVIEW_ANSWER } from "../../plumbing/model/nodes/review-answer.ts";
import { REVIEW_EVIDENCE } from "../../plumbing/model/nodes/review-evidence.ts";
import { ollamaAddress, probeOllama } from "../../plumbing/model/ollama.ts";
import { callStructured } from "../../plumbing/model/structured-call.ts";
import { draft, journalOf } from "../support/answers.ts";
import { liveOllama } from "../support/live-ollama.ts";
import { serve } from "../support/ollama.ts";
import { project } from "../support/project.ts";
import { checkOf, started } from "../support/runs.ts";

const NUM_CTX = 2048;
const PATIENCE = 900;
const { url, model, pid } = await liveOllama("HuggingFaceTB/SmolLM2-135M-Instruct", { env: { OLLAMA_MAX_QUEUE: "1" } });
const FLAGS = ["--base-url", url, "--num-ctx", NUM_CTX, "--seed", 1, "--timeout-seconds", PATIENCE].map(String);

const Choice = v.object({ choice: v.picklist(["yes", "no"]) });
const ENDLESS = { type: "array", items: { type: "integer" }, minItems: 400 };

function provider(options) {
  return chooseProvider({ baseUrl: url, model, numCtx: NUM_CTX, seed: 1, timeoutSeconds: PATIENCE, ...options });
}

async function complete(options, { user = "Hello", schema = ENDLESS, replyTokens = 4 } = {}) {
  return (await provider(options)).complete({ prompt: { system: "Be brief.", user }, schema, replyTokens });
}

async function choose(options, schema = Choice) {
  const compose = (_room, format) => ({ system: format, user: "Is ice cold?" });
  return callStructured(await provider(options), { schema, replyShare: 1 / 64, compose });
}

/** The real server, with `edit` made to each chat request. `onReply` is called when a reply has begun. */
function relay({ edit = (body) => body, onReply }) {
  return serve(async ({ url: asked }, body) => {
    const isChat = asked.endsWith("/chat");
    const request = { method: "POST", body: JSON.stringify(isChat ? edit(body) : body) };
    const response = await fetch(url + new URL(asked).pathname, request);
    if (isChat) onReply?.();
    return response;
  });
}

/** The processes that the server has started to hold a model. */
function runners() {
  return globSync(`/proc/${pid}/task/*/children`).flatMap((file) => Deno.readTextFileSync(file).match(/\d+/g) ?? []);
}

Deno.test("a full queue is 503", async () => {
  // The model is not loaded yet, so these have to wait.
  const outcomes = await Promise.allSettled(Array.from({ length: 8 }, () => complete({}, { replyTokens: 1 })));
  assert.deepEqual(new Set(outcomes.map(({ reason }) => reason?.code)), new Set([undefined, "model-busy"]));
});

Deno.test("a missing model is 404, and the installed ones are listed", async () => {
  assert.deepEqual(await probeOllama(ollamaAddress(url), 60_000), { address: url, answers: true, models: [model] });
  await assert.rejects(complete({ model: "absent" }), { code: "no-model", message: new RegExp(`Installed: ${model}`) });
});

Deno.test("a whole turn completes on one loading of the model, and shows as valid only what is in the file", async () => {
  const line = "port = 8080";
  using sample = project({ "설정.conf": `${line}\n` });
  const loaded = runners();
  const question = "Which port does 설정.conf set?";
  const { code, stdout, stderr } = await sample.run(["gil", "ask", "--json", "--model", model, ...FLAGS, question]);
  assert.equal(stderr, "");
  const answer = JSON.parse(stdout);
  console.log(answer.answer, { reviewed: answer.reviewed, modelCalls: answer.modelCalls, ...answer.tokens });

  assert.equal(code, answer.reviewed ? 0 : 1);
  assert.ok(answer.statements.length > 0 && answer.tokens.prompt > 0 && answer.tokens.reply > 0);
  for (const { path, start, end, quote } of answer.citations.filter(({ valid, path }) => valid && path)) {
    assert.deepEqual([path, start, end, line.includes(quote)], ["설정.conf", 1, 1, true]);
  }
  assert.equal(journalOf(sample).find(({ type }) => type === "model.called").data.node, "answer");
  assert.deepEqual([loaded.length, runners()], [1, loaded]);
});

Deno.test("the server compiles the schema of each other node, and a reply at the length limit is not used", async () => {
  using brief = relay({ edit: (body) => ({ ...body, options: { ...body.options, num_predict: 2 } }) });
  for (
    const [node, input] of [
      [GATHER, { question: "Why?", result: "Chunk 1: a.conf\n1| port = 1" }],
      [REVIEW_EVIDENCE, { question: "Why?" }],
      [REVIEW_ANSWER, { draft: draft("It is 1.") }],
    ]
  ) {
    const reply = callNode(await provider({ baseUrl: brief.url }), node, v.parse(node.input, input));
    await assert.rejects(reply, { code: "bad-reply", message: /cut short/ });
  }
});

Deno.test("a model writes a run, which is verified", async () => {
  using sample = project();
  // So small a model needs to be told this plainly.
  const run = await started(sample, {
    goal: 'Use the write tool once, with {"tool": "write", "path": "greeting.txt", "content": "hello"}',
    writer: { kind: "model-agent", model, maxRequests: 12 },
    checks: [checkOf("grep -i hello greeting.txt")],
  }, { flags: FLAGS });
  console.log({ modelRequests: run.modelRequests });
  assert.deepEqual([run.verification, run.failure, sample.has("greeting.txt")], ["verified", null, false]);
});

Deno.test("a reply is validated even if the server ignores the format", async () => {
  using ignoring = relay({ edit: ({ format: _ignored, ...rest }) => rest });
  const Unguessable = v.object({ choice: v.pipe(v.string(), v.check((text) => text === "maybe not", "Wrong")) });
  await assert.rejects(choose({ baseUrl: ignoring.url }, Unguessable), { code: "bad-reply" });
});

Deno.test("a call ends at its time limit, and frees the server", async () => {
  await assert.rejects(complete({ timeoutSeconds: 1 }, { replyTokens: 1500 }), { code: "model-timeout" });
  assert.equal((await complete()).tokens.reply, 4);
});

Deno.test("an error can arrive in mid-stream", async () => {
  using crashing = relay({ onReply: () => runners().forEach((runner) => Deno.kill(Number(runner), "SIGKILL")) });
  await assert.rejects(complete({ baseUrl: crashing.url }, { replyTokens: 1500 }), { code: "model-failed" });
});

Deno.test("an overlong prompt is refused, and is noticed where the server cuts it silently", async () => {
  const user = "one more word ".repeat(400);
  const small = (body) => ({ ...body, options: { ...body.options, num_ctx: 128 } });
  using strict = relay({ edit: small });
  using lax = relay({ edit: ({ truncate: _truncate, shift: _shift, ...rest }) => small(rest) });
  await assert.rejects(complete({ baseUrl: strict.url }, { user }), { code: "prompt-too-long", message: /exceeds/ });
  await assert.rejects(complete({ baseUrl: lax.url }, { user }), { code: "prompt-too-long", message: /read only/ });
});

Deno.test("the context is no longer than the model's own", async () => {
  assert.equal(await (await provider({ numCtx: 16_384 })).contextTokens(), 8192);
});

Deno.test("the server speaks to the OpenAI-compatible provider too", async () => {
  const external = {
    externalApiBaseUrl: `${url}/v1`,
    externalApiModel: model,
    baseUrl: undefined,
    model: undefined,
    seed: undefined,
  };
  assert.match((await choose(external)).choice, /^(yes|no)$/);
});
