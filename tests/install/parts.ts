/** Run by `trials.ts` on an installed gil. Each test needs something that packaging could have left behind. */
import assert from "node:assert/strict";
import { sampleModel } from "../support/answers.ts";
import { connect } from "../support/mcp.ts";
import { launchBrowser, pageAt, served, shows } from "../support/monitor.ts";
import { project } from "../support/project.ts";
import { INTERVIEW, next } from "../support/reports.ts";
import { verified } from "../support/runs.ts";
import { assertCurrent, startWatch } from "../support/watch.ts";
import { Machine, NatsServer, supervisor } from "../support/workers.ts";

Deno.test("there is no Deno or Node to fall back on, and the project's own settings for them are not read", async () => {
  using user = project({ "deno.json": "{ broken", "package.json": "{ broken" }, { ordinary: true });
  await user.transcript(`
    $ command -v deno node
    [exit 1]
    $ gil --version
    gil ...
    $ gil save && ls -A
    Saved save:1.
    .gil
    deno.json
    package.json
  `);
});

Deno.test("the Manual is there, and every command loads", async () => {
  using user = project({}, { ordinary: true });
  assert.match(await user.sh("gil help install"), /Installing gil/);
  assert.match(await user.sh("gil completions bash"), /store\/integrity/);
});

Deno.test("a large save and a large index start their workers", async () => {
  using user = project({}, { ordinary: true });
  await user.sh(
    "for n in $(seq 300); do echo word$n > $n.txt; done; for n in $(seq 10); do truncate -s 4M $n.bin; done",
  );
  await user.gil(["save"]);
  assert.equal((await user.gil(["search", "word299"])).hits[0].path, "299.txt");
});

Deno.test("the watcher answers", async () => {
  using user = project({ "a.txt": "one" });
  await user.gil(["save"]);
  await using _watcher = await startWatch(user);
  user.write({ "a.txt": "two" });
  await assertCurrent(user.root);
});

Deno.test("the MCP server answers, and hosts a watcher", async () => {
  using user = project({ "a.txt": "one" });
  await user.gil(["save"]);
  await using server = await connect(user);
  assert.match(await server.call("help", { topic: "install" }), /Installing gil/);
  await assertCurrent(user.root);
});

Deno.test("the Monitor's page has its styles, and its script follows the work", async () => {
  using user = project({ "a.txt": "one" });
  await user.gil(["start"]);
  await using server = await served(user);
  await using browser = await launchBrowser();
  const page = await pageAt(browser, server.url);
  await next(user, INTERVIEW);
  await shows(page, "body", INTERVIEW.statement);
  assert.ok(await page.evaluate(() => document.styleSheets[0].cssRules.length) > 20);
  assert.deepEqual(page.faults, []);
});

Deno.test("a question is answered through Ollama's client", async () => {
  using user = project({ "add.sh": "echo $(($1 - $2))\n" }, { ordinary: true });
  using model = sampleModel();
  const { citations } = await user.gil(["ask", "--base-url", model.url, "What does add.sh do?"]);
  assert.deepEqual(citations.map(({ valid }) => valid), [true]);
});

Deno.test("a worker takes a run through NATS", async () => {
  await using server = await NatsServer.start();
  using user = await supervisor({ "a.txt": "one" });
  await using machine = await Machine.called("far", { ordinary: true });
  await machine.serve(server, [user.key]);
  const { tasks } = await verified(user, { workerKeys: [machine.key] }, { flags: ["--workers", server.url] });
  assert.deepEqual(tasks.map(({ worker }) => worker), ["far"]);
});

Deno.test("an agent's host is set up", async () => {
  using user = project({ "a.txt": "one" }, { ordinary: true });
  await user.sh("gil setup codex --execute");
  assert.match(user.read(".codex/config.toml"), /mcp_servers.gil/);
});
