import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { project } from "../../support/project.ts";
import { gated, receiptsOf, testInBothWorkspaces } from "../../support/sandbox.ts";

function changes(p, { tree, outputTree }) {
  return p.sh(`gil diff-tree ${tree} ${outputTree}`);
}

function reasons({ dropped }) {
  return Object.fromEntries(dropped.map(({ path, reason }) => [path, reason]));
}

Deno.test("the receipt that is printed is the one in the journal, and tells what happened", async () => {
  using p = project({ a: "" });
  const receipt = await gated(p, "printf 'a\\0\\377'; echo oops >&2; exit 7");
  assert.deepEqual(await receiptsOf(p), [receipt]);
  assert.deepEqual([receipt.ending, receipt.exitCode, receipt.stderr.text], ["exited", 7, "oops\n"]);
  assert.equal(receipt.stdout.digest, createHash("sha256").update(Uint8Array.of(97, 0, 255)).digest("hex"));
  assert.equal(Date.parse(receipt.endedAt) - Date.parse(receipt.startedAt), receipt.durationMs);
  assert.equal((await gated(p, "true")).environment, receipt.environment);
  assert.notEqual((await gated(p, "true", ["--env", "A=1"])).environment, receipt.environment);
});

Deno.test("the process sees the named tree and not the live files, and decides the status", async () => {
  using p = project({ a: "old" });
  await p.sh("gil save; echo new > a");
  const statusOf = async (word) =>
    (await p.run(["gil", "gate-process", "--tree", "save:1", "--", "grep", word, "a"])).code;
  assert.deepEqual([await statusOf("old"), await statusOf("new")], [0, 1]);
});

testInBothWorkspaces("a file in a repository that the process made is in the output tree", async (workspace) => {
  using p = project({ a: "" });
  const script = "mkdir app; cd app; git init -q 2>&1; echo 1 > main.js";
  const receipt = await gated(p, script, ["--workspace", workspace, "--writable", "app"]);
  assert.equal(await changes(p, receipt), "A\tapp/main.js");
  assert.deepEqual(reasons(receipt), { "app/.git": "repository" });
  assert.ok(!p.has("app"));
});

testInBothWorkspaces("changes are kept under the writable paths, and the rest are named", async (workspace) => {
  using p = project({ ".gitignore": "dist/\n", "src/a": "", "src/b": "", "srcs/a": "", "docs/a": "" });
  const script =
    `echo > src/a; rm src/b; mkdir -p dist/js; echo > dist/js/app; echo > dist/other; echo > srcs/a; rm -r docs
    cd src; mkfifo pipe; echo > .env; echo > root; chmod u+s root; echo > "$(printf '\\377')"`;
  const receipt = await gated(p, script, ["--workspace", workspace, "--writable", "./src/", "--writable", "dist/js"]);
  assert.equal(await changes(p, receipt), "A\tdist/js/app\nM\tsrc/a\nD\tsrc/b");
  assert.deepEqual(reasons(receipt), {
    "dist/other": "not-writable",
    "docs": "not-writable",
    "srcs/a": "not-writable",
    "src/pipe": "special",
    "src/\\xff": "special",
    "src/.env": "secret",
    "src/root": "set-id",
  });
});

testInBothWorkspaces("a link out of the workspace is stored as a link, and never followed", async (workspace) => {
  using p = project({ "d/private": "", "../elsewhere/private": "secret" });
  const receipt = await gated(p, `rm -r d; ln -s ${p.outside}/elsewhere d`, [
    "--workspace",
    workspace,
    "--writable",
    ".",
  ]);
  assert.match(await p.sh(`gil list-tree ${receipt.outputTree}`), /^0777 link \w+\td$/);
  assert.equal((await gated(p, "cat d/private", ["--workspace", workspace])).stdout.text, "");
  assert.equal(p.read("../elsewhere/private"), "secret");
});

testInBothWorkspaces("files that the process made unreadable are collected with their modes", async (workspace) => {
  using p = project({ a: "" }, { ordinary: true });
  const flags = ["--workspace", workspace, "--writable", "."];
  const { outputTree } = await gated(p, "mkdir d; echo 1 > d/f; chmod 0 d/f d a .", flags);
  const modes = await p.sh(`gil list-tree ${outputTree} | sed 's/ .*\\t/ /'`);
  assert.equal(modes, "0000 a\n0000 d\n0000 d/f");
  await p.sh(`gil gate-process --tree ${outputTree} ${flags.join(" ")} -- sh -c 'chmod -R u+rx .; grep 1 d/f'`);
});

Deno.test("a bad command line is refused and nothing runs", async () => {
  using p = project({ a: "" });
  await p.sh("gil save");
  const wrong = ["--writable ../x", "--writable /x", "--writable ''", "--timeout soon", "--workspace tmpfs"];
  for (const words of ["-- true", "--tree save:1", ...wrong.map((flag) => `--tree save:1 ${flag} -- true`)]) {
    assert.equal((await p.run(["sh", "-c", `gil gate-process ${words}`])).code, 2, words);
  }
  assert.deepEqual(await p.events("--stream sandbox"), []);
});
