/** Run by `trials.ts` on an installed gil. Each test needs something that packaging could have left behind. */
import assert from "node:assert/strict";
import { connect } from "../support/mcp.ts";
import { project } from "../support/project.ts";
import { assertCurrent, startWatch } from "../support/watch.ts";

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
