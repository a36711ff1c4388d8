import assert from "node:assert/strict";
import { KeptMirror } from "../../../plumbing/sandbox/workspace/kept-mirror.ts";
import { privateMirror } from "../../../plumbing/sandbox/workspace/mirror.ts";
import { tryLock } from "../../../plumbing/store/lock.ts";
import { project } from "../../support/project.ts";
import { checkOf, refusedRun, saveContract, sh, verified } from "../../support/runs.ts";
import { Bench, MIRROR } from "../../support/sandbox.ts";
import { until } from "../../support/until.ts";

const AN_HOUR = 3_600_000;

function isFree(p) {
  return ["turn", "lock"].every((name) => {
    using lock = tryLock(p.path(`${MIRROR}.${name}`));
    return lock !== undefined;
  });
}

/** A mirror that holds `old`, and is being looked over while the project, which has moved on, is stored. */
async function lookedOver(p, bench, longestMs = AN_HOUR) {
  const old = await bench.capture();
  await bench.run("overlay", old, "true");
  p.write({ a: "new" });
  const mirror = new KeptMirror(bench.store);
  return { mirror, old, tree: await mirror.lookOverDuring(bench.capture(), longestMs) };
}

Deno.test("a mirror that is looked over is locked, and is changed only once its tree is known", async () => {
  using p = project({ a: "old" });
  using bench = new Bench(p);
  const { mirror, tree } = await lookedOver(p, bench);
  assert.deepEqual([isFree(p), p.read(`${MIRROR}/a`)], [false, "old"]);
  using lent = await mirror.borrow(tree);
  assert.deepEqual([lent.tree, lent.folder, p.read(`${MIRROR}/a`)], [tree, p.path(MIRROR), "new"]);
  mirror[Symbol.dispose]();
  assert.ok(isFree(p));
});

Deno.test("a mirror that is looked over for nothing is left as it was, and let go at once", async () => {
  using p = project({ a: "old" });
  using bench = new Bench(p);
  const { mirror } = await lookedOver(p, bench);
  mirror[Symbol.dispose]();
  await until(() => isFree(p));
  assert.equal(p.read(`${MIRROR}/a`), "old");
});

Deno.test("a scan that fails leaves no share in a mirror that another process is using", async () => {
  using p = project({ a: "old" });
  using bench = new Bench(p);
  const mirror = new KeptMirror(bench.store);
  {
    await using _user = await bench.occupy("overlay", await bench.capture());
    await assert.rejects(mirror.lookOverDuring(Promise.reject(new Error("unreadable")), AN_HOUR), /unreadable/);
    mirror[Symbol.dispose]();
  }
  await until(() => isFree(p));
});

Deno.test("others get a mirror that is not borrowed in time, and what was seen of it is then forgotten", async () => {
  using p = project({ a: "old", b: "kept" });
  using bench = new Bench(p);
  const { mirror, old, tree } = await lookedOver(p, bench, 100);
  using _kept = mirror;
  {
    using other = await privateMirror(bench.store, old);
    assert.equal(other.folder, p.path(MIRROR));
    p.write({ [`${MIRROR}/b`]: "lost" });
  }
  using _lent = await mirror.borrow(tree);
  assert.deepEqual([p.read(`${MIRROR}/a`), p.read(`${MIRROR}/b`)], ["new", "kept"]);
});

Deno.test("a run puts a mirror right that was tampered with, and a refused one leaves it alone", async () => {
  using p = project({ a: "aaaa", "d/b": "b" });
  const fields = { writer: sh("cat a d/* > greeting.txt"), checks: [checkOf('test "$(cat greeting.txt)" = aaaab')] };
  await verified(p, { ...fields, runId: "first" });
  await p.sh(`cd ${MIRROR}; touch -r a ../time; printf bbbb > a; touch -r ../time a; echo > d/c; mkfifo pipe`);

  const refused = await refusedRun(p, ["start", "--contract", saveContract(p, fields), "--approve", "0".repeat(64)]);
  assert.deepEqual([refused.code, await p.sh(`cat ${MIRROR}/a; test -p ${MIRROR}/pipe`)], ["not-approved", "bbbb"]);
  await verified(p, { ...fields, runId: "second" });
});
