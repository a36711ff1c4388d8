import assert from "node:assert/strict";
import { project } from "../../../support/project.ts";
import { checkArgv, processesWith, uniqueSeconds, untilSleeping } from "../../../support/sandbox.ts";
import { until } from "../../../support/until.ts";

Deno.test("gil check needs no set-up, and exits 0 only for a pass", async () => {
  using p = project({ a: "one" });
  await p.transcript(`
    $ gil check -- cat a
    one
    PASS cat a
    $ gil check -- sh -c 'echo all passed; exit 3'
    all passed
    FAIL sh -c 'echo all passed; exit 3': failed (exit 3)
    [exit 1]
    $ gil check -- no-such-program
    ...not found
    FAIL no-such-program: could not be run (exit 127)
    [exit 1]
    $ gil check -- sh -c 'kill -SEGV $$'
    FAIL ...
    [exit 1]
    $ gil check --timeout never -- true
    gil: ...--timeout...
    [exit 2]
    $ gil check
    gil: No Cycle with checks is open.
    Name a command: gil check -- COMMAND
    ...
    [exit 1]
  `);
});

Deno.test("each stream is passed on to its own, and under --json stdout has the result alone", async () => {
  using p = project({ a: "" });
  const script = "echo out; echo err >&2; false";
  const plain = await p.run(checkArgv(script));
  assert.match(plain.stdout, /^out\nFAIL/);
  assert.equal(plain.stderr, "err\n");

  const { code, stdout, stderr } = await p.run(checkArgv(script, ["--json"]));
  assert.deepEqual([code, stdout.split("\n").length, stderr.split("\n").sort()], [1, 2, ["", "err", "out"]]);
  const { verdict, tree, checks } = JSON.parse(stdout);
  assert.deepEqual([verdict, tree, checks[0].output], ["failed", await p.sh("gil write-tree"), "out\nerr"]);
});

Deno.test("words after -- are the command's own", async () => {
  using p = project({ a: "" });
  const { stdout } = await p.run(["gil", "check", "--", "printf", "[%s]", "--json", "--help", "", "$HOME *", "--"]);
  assert.match(stdout, /^\[--json\]\[--help\]\[\]\[\$HOME \*\]\[--\]\nPASS/);
});

Deno.test("output arrives while the check is still running", async () => {
  using p = project({ a: "" });
  const child = p.spawn(checkArgv("printf early; sleep 600"));
  const reader = child.stdout.getReader();
  assert.equal(new TextDecoder().decode((await reader.read()).value), "early");
  child.kill();
  await Promise.all([reader.cancel(), child.stderr.cancel(), child.stdin.close(), child.status]);
});

Deno.test("output cannot control the terminal, and reads the same however it is split", async () => {
  using p = project({ a: "" });
  const pieces = ["\\033[3", "1mred\\033[0m\\r", "\\n\\355\\225", "\\234\\033[2J\\033"];
  const { stdout } = await p.run(checkArgv(pieces.map((piece) => `printf '${piece}'`).join("; sleep 0.05; ")));
  assert.equal(stdout.split("PASS")[0], "red\n한\\x1b[2J\\x1b\n");
});

Deno.test("Ctrl-C at a terminal stops the check with no verdict", async () => {
  using p = project({ a: "" });
  const seconds = uniqueSeconds();
  const child = p.spawn([
    "script",
    "--quiet",
    "--return",
    "--command",
    `exec gil check -- sleep ${seconds}`,
    "/dev/null",
  ]);
  await untilSleeping(seconds);
  const keys = child.stdin.getWriter();
  await keys.write(Uint8Array.of(3));
  const { code, stdout } = await child.output();
  await keys.close();

  assert.equal(code, 130);
  assert.doesNotMatch(new TextDecoder().decode(stdout), /PASS|FAIL|error/);
  await until(() => processesWith(seconds).length === 0);
});

Deno.test("from a subfolder, gil check says where the command starts and how to start it there", async () => {
  using p = project({ a: "outer", "web/a": "inner" });
  await p.sh("gil init");
  await p.transcript(`
    $ cd web; gil check -- cat a
    This starts in the project's root, ${p.root}. To start here, run: gil check -- env -C web cat a
    outer
    PASS cat a
    $ cd web; gil check -- env -C web cat a
    inner
    PASS env -C web cat a
  `);
});
