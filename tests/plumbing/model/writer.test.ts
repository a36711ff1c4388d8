import assert from "node:assert/strict";
import { chooseProvider } from "../../../plumbing/model/choose-provider.ts";
import { writerModel } from "../../../plumbing/model/writer-model.ts";
import { writerTools } from "../../../plumbing/model/writer-tools.ts";
import { captureTree } from "../../../plumbing/restore/worktree-lock.ts";
import { ensureStore } from "../../../plumbing/store/store.ts";
import { scriptedOllama } from "../../support/ollama.ts";
import { project } from "../../support/project.ts";

const WRITE = { tool: "write", input: { path: "a", content: "b" } };

async function replyTo(exchanges, action) {
  using server = scriptedOllama([{ action }]);
  const model = writerModel(await chooseProvider({ baseUrl: server.url, numCtx: 2048 }));
  return { reply: await model.reply({ goal: "THE_GOAL", tools: [], exchanges }), prompt: server.requests[0].prompt };
}

function reading(text) {
  return { call: { tool: "read", input: { path: "a" } }, result: { isError: false, text } };
}

Deno.test("a long conversation keeps its goal and its newest calls, and the last even if it must be cut", async () => {
  const finish = { tool: "finish", message: "Done" };
  const exchanges = Array.from({ length: 30 }, (_, index) => reading(`text ${index} `.repeat(50)));
  assert.match((await replyTo(exchanges, finish)).prompt, /THE_GOAL\n\n\[2\d calls left out for room\.\][^]*text 29/);
  assert.match((await replyTo([reading("long ".repeat(1500))], finish)).prompt, /Call 1: read[^]*long[^]*cut for room/);
});

Deno.test("to repeat a write that worked is to finish", async () => {
  const kindAfter = async (isError) =>
    (await replyTo([{ call: WRITE, result: { isError, text: "" } }], { tool: "write", ...WRITE.input })).reply.kind;
  assert.deepEqual([await kindAfter(false), await kindAfter(true)], ["finish", "call"]);
});

Deno.test("a model that is stuck on one call is not offered that tool", async () => {
  const finish = { tool: "finish", message: "Done" };
  assert.match((await replyTo([reading("a"), reading("b")], finish)).prompt, /"tool": "read"/);
  assert.doesNotMatch((await replyTo([reading("a"), reading("a")], finish)).prompt, /"tool": "read"/);
});

Deno.test("read sees only the stored tree, and write starts no process outside the scope", async () => {
  using sample = project({ "src/a.txt": "one\r\ntwo\r\n", ".env": "KEY=1", "long": "a line\n".repeat(2000) });
  await sample.sh("echo outside > ../outside && ln -s ../outside link");
  using store = ensureStore({ folder: sample.root, source: "library" });
  const { tree } = await captureTree(store);
  const [read, write] = writerTools({ store, writable: ["src"], tree: () => tree, run: assert.fail });

  assert.equal((await read.call({ path: "." })).text, "link\nlong\nsrc/");
  assert.equal((await read.call({ path: "./src/a.txt", start: 2 })).text, "two");
  assert.match((await read.call({ path: "long" })).text, /2000 lines in all. Read on with start 1144/);
  for (const path of [".env", "link", "../outside", 7]) assert.equal((await read.call({ path })).isError, true);
  for (const path of ["long", "src/../long", "/src/a", "../src/a", ""]) {
    assert.match((await write.call({ path, content: "" })).text, /may not be written/);
  }
});

Deno.test("a file that is written again keeps its byte-order mark and line ends", async () => {
  using sample = project({ windows: "\ufeffone\r\n", unix: "one\n" });
  using store = ensureStore({ folder: sample.root, source: "library" });
  const { tree } = await captureTree(store);
  const written = [];
  const run = (argv) => (written.push(argv.at(-1)), { receipt: { stdout: { text: "" }, stderr: { text: "" } } });
  const [, write] = writerTools({ store, writable: [""], tree: () => tree, run });
  for (const path of ["windows", "unix", "new"]) await write.call({ path, content: "a\nb\n" });
  assert.deepEqual(written, ["\ufeffa\r\nb\r\n", "a\nb\n", "a\nb\n"]);
});
