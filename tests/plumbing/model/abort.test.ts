import assert from "node:assert/strict";
import { project, REPOSITORY } from "../../support/project.ts";

/** Reads an endless reply through its body alone, as the Ollama client does, and collects garbage before aborting. */
const SCRIPT = `
  import { requestJson } from "${REPOSITORY}/plumbing/model/http.ts";
  const endless = () => new ReadableStream({ pull: (body) => body.enqueue(new Uint8Array(1000)) });
  const headers = { "content-type": "application/x-ndjson" };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response(endless(), { headers }));
  const stop = new AbortController();
  const url = new URL("http://127.0.0.1:" + server.addr.port);
  const reader = await requestJson(url, { signal: stop.signal }).then(({ body }) => body.getReader());
  try {
    for (let count = 0; count < 50; count++) {
      await reader.read();
      await new Promise((resolve) => setTimeout(resolve));
      if (count < 5) gc();
      else stop.abort();
    }
    console.log("went on");
  } catch {
    console.log("ended");
  }
  Deno.exit();`;

Deno.test("a reply that is being streamed ends at its time limit, even after a garbage collection", async () => {
  using here = project({ "read.js": SCRIPT });
  const argv = [Deno.execPath(), "run", "--allow-all", "--no-config", "--v8-flags=--expose-gc", "read.js"];
  const { stdout, stderr } = await here.run(argv);
  assert.equal(stdout, "ended\n", stderr);
});
