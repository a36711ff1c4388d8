import assert from "node:assert/strict";
import { join } from "node:path";
import { removeAll } from "../../plumbing/base/files.ts";
import { DONE, grounded, nodeOf, PERMIT } from "../support/answers.ts";
import { served } from "../support/monitor.ts";
import { scriptedOllama } from "../support/ollama.ts";
import { coverageOf } from "../support/watch.ts";
import { BackgroundProcess, NatsServer } from "../support/workers.ts";
import { mcpIn } from "./mcp.ts";
import { GIL, pathWithGil, run } from "./measure.ts";
import { shadowGit } from "./peers.ts";

/** With this, the `monitor` tool leaves the page to the host and opens no window. */
const SHOWS_APPS = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } };

/** A model that searches once, and answers from what it found. */
function searchingModel(request) {
  const hasSearched = request.prompt.includes("RESULT, shown only this once");
  const gather = hasSearched
    ? { ...DONE, keep: { mode: "full" } }
    : { next: { tool: "search", text: "ext4_find_entry" } };
  if (nodeOf(request) === "answer") return grounded()(request);
  return nodeOf(request) === "gather" ? gather : PERMIT;
}

async function bodyOf(request) {
  const response = await request;
  const body = await response.text();
  assert.ok(response.ok, `${response.url} answered ${response.status}: ${body}`);
  return body;
}

/** A project to run every command in, with the servers that its commands need. */
export class BenchProject {
  #resources = new AsyncDisposableStack();

  static async in(folder) {
    const project = new BenchProject();
    project.folder = folder;
    project.shadow = project.#resources.use(await shadowGit(folder, "git"));
    project.nats = project.#resources.use(await NatsServer.start());
    Deno.env.set("OLLAMA_HOST", project.#resources.use(scriptedOllama(searchingModel)).url);
    Deno.mkdirSync(project.outside(""));
    project.#resources.defer(() => removeAll(project.outside("")));
    return project;
  }

  /** A path beside the project. */
  outside(name) {
    return join(`${this.folder}.outside`, name);
  }

  gil = async (...args) => (await run(this.folder, [GIL, ...args])).trimEnd();

  /** Starts a process that finds the built gil on its `PATH`, with all three streams piped. */
  spawn(argv) {
    const env = { PATH: pathWithGil() };
    const streams = { stdin: "piped", stdout: "piped", stderr: "piped" };
    return new Deno.Command("/usr/bin/env", { args: argv, cwd: this.folder, env, ...streams }).spawn();
  }

  /** A command that serves until it is stopped, once it has printed something. */
  async started(args, ready) {
    const server = new BackgroundProcess(this.spawn(["gil", ...args]));
    await server.until(ready);
    return { pid: server.child.pid, [Symbol.asyncDispose]: () => server.stop("SIGTERM") };
  }

  /** A connection to `gil mcp`, once the watcher that it hosts has the files. */
  async openMcp() {
    const mcp = await mcpIn(this.folder, { capabilities: SHOWS_APPS });
    await coverageOf(this.folder);
    return mcp;
  }

  /** The requests that a person's page makes of the live Monitor, once its watcher has the files. */
  async openMonitor() {
    const server = await served(this, { onTerminal: true });
    const [url, key] = server.url.split("#");
    const post = (name, body, headers) =>
      bodyOf(
        fetch(url + name, {
          method: "POST",
          body: JSON.stringify(body),
          headers: { origin: new URL(url).origin, ...headers },
        }),
      );
    const { token } = JSON.parse(await post("token", { key }));
    await bodyOf(fetch(url));
    await coverageOf(this.folder);
    return {
      ...server,
      page: () => bodyOf(fetch(url)),
      approve: (digest) => post("answer", { approved: true, digest, comment: "" }, { "gil-token": token }),
    };
  }

  /** `gil monitor --serve`, once it has sent its first page. */
  async servedPage() {
    const server = await served(this);
    await bodyOf(fetch(server.url));
    return server;
  }

  [Symbol.asyncDispose]() {
    return this.#resources.disposeAsync();
  }
}
