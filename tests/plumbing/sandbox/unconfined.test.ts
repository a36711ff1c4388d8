import assert from "node:assert/strict";
import { project } from "../../support/project.ts";
import {
  checkArgv,
  gated,
  interceptBubblewrap,
  processesWith,
  uniqueSeconds,
  untilSleeping,
} from "../../support/sandbox.ts";
import { until } from "../../support/until.ts";

Deno.test("without a sandbox, checks run in a scratch copy and everything says so", async () => {
  using p = project({ a: "one\n", ".env": "", "node_modules/b": "two\n" });
  interceptBubblewrap(p, "exit 1");
  await p.transcript(`
    $ gil init --no-sandbox
    The store is ... Checks run unconfined.
    $ SECRET=x gil check -- sh -c 'cat a node_modules/b; ls -A; echo "[$SECRET]"; rm -r a node_modules'
    one
    two
    a
    node_modules
    []
    PASS ...
    These checks ran unconfined, with no sandbox.
    $ cat a node_modules/b
    one
    two
  `);
  assert.equal((await gated(p, "true")).sandbox, "unconfined");
});

Deno.test("once the sandbox has worked, only a person at a terminal can turn it off", async () => {
  using p = project({ a: "" });
  await p.gil(["check", "--", "true"]);
  assert.match((await p.run(["gil", "init", "--no-sandbox"])).stderr, /only a person/);
  assert.equal((await p.gil(["check", "--", "true"])).sandbox, "overlay");
  assert.equal((await p.onTerminal("gil init --no-sandbox")).code, 0);
  assert.equal((await p.gil(["check", "--", "true"])).sandbox, "unconfined");
});

Deno.test("an unconfined process ends on a timeout or with gil, and its copy is removed", async () => {
  using p = project({ a: "" });
  p.env.TMPDIR = await p.sh("gil init --no-sandbox >/dev/null; mktemp -d -p ~");
  const seconds = uniqueSeconds();
  const child = p.spawn(checkArgv(`sleep ${seconds} & wait`));
  await child.stdin.close();
  await untilSleeping(seconds);
  child.kill("SIGKILL");
  await child.output();
  await until(() => processesWith(seconds).length === 0);
  assert.notEqual(await p.sh("ls $TMPDIR"), "");

  assert.equal((await gated(p, `sleep ${seconds} & wait`, ["--timeout", "300ms"])).ending, "timeout");
  await until(() => processesWith(seconds).length === 0);
  assert.equal(await p.sh("ls $TMPDIR"), "");
});
