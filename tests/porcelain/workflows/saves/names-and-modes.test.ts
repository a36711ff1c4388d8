import assert from "node:assert/strict";
import { scanFolder } from "../../../../plumbing/scan/scan.ts";
import { PORTABLE_READER } from "../../../../plumbing/system/folder-reader.ts";
import * as gil from "../../../../porcelain/mod.ts";
import { project } from "../../../support/project.ts";
import { contentsOf, replaceContents } from "../../../support/trees.ts";

const NAMES = ["한글.txt", 'a "b".txt', "[id].tsx", "-rf", "line\n", "i.tsx"];
const filled = (content) => Object.fromEntries(NAMES.map((name) => [name, content]));

Deno.test("odd names round-trip, and a path given to undo is taken literally", async () => {
  using p = project(filled("one"));
  const original = contentsOf(p.root);
  await p.gil(["save"]);
  replaceContents(p.root, []);
  await p.gil(["undo"]);
  assert.deepEqual(contentsOf(p.root), original);

  p.write(filled("two"));
  await p.gil(["undo", "save:1", "--", "[id].tsx"]);
  assert.deepEqual(NAMES.filter((name) => p.read(name) === "one"), ["[id].tsx"]);
  await p.gil(["undo", "save:1", "--", "-rf", "line\n"]);
  assert.deepEqual(NAMES.filter((name) => p.read(name) === "one"), ["[id].tsx", "-rf", "line\n"]);
});

Deno.test("names that are not UTF-8 are reported, escaped, and never touched", async () => {
  using p = project({ good: "one" });
  await p.sh("gil save; mkdir d; printf 1 > $'d/x\\xfe'; printf 2 > $'d/x\\xff'; printf two > good; gil save");
  assert.deepEqual((await p.gil(["status"])).leftAlone, [
    { path: "d/x\\xfe", reason: "name" },
    { path: "d/x\\xff", reason: "name" },
  ]);
  assert.match(await p.sh("gil status"), /xfe.*xff.*not UTF-8/);
  const portable = await scanFolder(p.root, { reader: PORTABLE_READER });
  assert.equal(portable.leftAlone.filter(({ reason }) => reason === "name").length, 2);

  assert.equal(await p.sh("gil undo > /dev/null; cat good $'d/x\\xfe' $'d/x\\xff'"), "one12");
});

Deno.test("modes and an empty folder return under umask 077", async () => {
  using p = project({ run: "x", private: "x", "shut/x": "x" }, { ordinary: true });
  await p.sh("chmod 755 run; chmod 600 private; mkdir -m 755 empty; chmod 555 shut; gil save");
  const original = contentsOf(p.root);
  await p.sh("chmod u+w shut; rm -r *; umask 077; gil undo; gil checkout-tree save:1 ../copy");
  assert.deepEqual(contentsOf(p.root), original);
  assert.deepEqual(contentsOf(p.path("../copy")), original);
  assert.equal(await p.sh("stat -c %U run empty shut/x | uniq"), await p.sh("id -un"));
});

Deno.test("a chmod alone is a change, of a file or of a folder", async () => {
  using p = project({ a: "x", "d/b": "x" });
  const original = contentsOf(p.root);
  await p.sh("gil save; chmod 400 a; chmod 711 d");
  assert.deepEqual((await gil.status(p.root)).changes, [
    { path: "a", change: "modified" },
    { path: "d", change: "modified" },
  ]);
  await gil.undo(p.root);
  assert.deepEqual(contentsOf(p.root), original);
});

Deno.test("restored files belong to the project's user, whoever restores them", async () => {
  using p = project({ a: "one", "d/b": "one" }, { ordinary: true });
  await p.sh("ln -s a link; gil save; rm -r d link; printf two > a");
  await gil.undo(p.root);
  assert.equal(await p.sh("stat -c %U a d d/b link | uniq"), await p.sh("id -un"));
  assert.match(await p.sh("gil undo"), /Returned to save:2/);
});
