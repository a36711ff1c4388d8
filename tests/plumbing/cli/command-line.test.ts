import assert from "node:assert/strict";
import { project, REPOSITORY } from "../../support/project.ts";

Deno.test("a mistyped command, flag or value exits 2 with what was probably meant, and creates nothing", async () => {
  using here = project();
  await here.transcript(`
    $ gil stauts
    gil: gil has no command "stauts". Did you mean status?
    ...
    [exit 2]
    $ gil save --mesage hello
    gil: gil save has no flag --mesage. Did you mean --message?
    See: gil save --help
    Manual: gil help commands
    [exit 2]
    $ gil save -m
    gil: -m needs a value: -m TEXT
    ...
    [exit 2]
    $ gil check npm test
    gil: gil check does not expect "npm"...
    [exit 2]
    $ gil check --timeout soon -- true
    gil: --timeout takes a duration...
    [exit 2]
    $ gil constructor
    gil: gil has no command "constructor"...
    [exit 2]
    $ ls -A
  `);
});

Deno.test("under --json a refusal is one line on stderr, and nothing is on stdout", async () => {
  using here = project();
  const { code, stdout, stderr } = await here.run(["gil", "status", "--json"]);
  assert.deepEqual([code, stdout, stderr.split("\n").length], [1, "", 2]);
  const { error } = JSON.parse(stderr);
  assert.deepEqual(Object.keys(error), ["code", "message", "hint", "topic"]);
  assert.equal(error.code, "no-store");
});

Deno.test("-C chooses the folder, and the store is found from below it", async () => {
  using here = project({ "src/deep/a.txt": "a" });
  await here.transcript(`
    $ cd / && gil -C ${here.root} save
    Saved save:1.
    $ gil -C src -C deep save
    Nothing has changed since save:1.
    $ gil -C nowhere save
    gil: ...nowhere is not a folder...
    [exit 2]
  `);
});

Deno.test("control characters in names and messages never reach the terminal", async () => {
  using here = project();
  await here.gil(["save", "-m", "\x1b[2Jgone"]);
  here.write({ "red\x1b[31m\nname": "" });
  const output = await here.sh("gil status; gil saves; gil diff --stat; gil $'\\e[2J' 2>&1 || true");
  assert.ok(!output.includes("\x1b"));
  assert.ok(output.includes('"red\\033[31m\\nname"'));
});

Deno.test("the launcher needs no deno on PATH, works through a link, and ignores the project's own deno.json", async () => {
  using here = project({ "deno.json": "{ not json", "package.json": "{ not json" });
  await here.sh('ln -s "$(command -v gil)" ../linked');
  assert.equal(
    await here.sh("mkdir ../bin; ln -s $(command -v readlink) ../bin; PATH=$PWD/../bin ../linked save"),
    "Saved save:1.",
  );
});

Deno.test("long work shows progress on a terminal, and nowhere else", async () => {
  using here = project();
  const piped = await here.run(["gil", "check", "--", "sleep", "1"]);
  const onTerminal = await here.onTerminal("gil check -- sleep 2", "");
  assert.match(onTerminal.stdout, /Running sleep 2/);
  assert.equal(piped.stderr, "");
});

Deno.test("--version gives the package's version", async () => {
  using here = project();
  const { version } = JSON.parse(Deno.readTextFileSync(`${REPOSITORY}/package.json`));
  assert.equal(await here.sh("gil --version"), `gil ${version}`);
});

Deno.test("a flag whose value was left out does not swallow the next flag", async () => {
  using p = project({ a: "" });
  await p.transcript(`
    $ gil save -m --json; ls -A
    ...-m needs a value...
    a
    $ gil save --message=--json
    Saved save:1.
  `);
});
