import assert from "node:assert/strict";
import { sleep } from "../../../plumbing/base/async.ts";
import { exists, namesIn } from "../../../plumbing/base/files.ts";
import { hostWatcher } from "../../../plumbing/watch/host.ts";
import { privateFolder } from "../../../plumbing/watch/socket-address.ts";
import { project } from "../../support/project.ts";
import { assertSound, isStored, traced, untilCacheable } from "../../support/store.ts";
import { until } from "../../support/until.ts";
import { assertCurrent, coverageOf, startWatch } from "../../support/watch.ts";

async function savedProject() {
  const p = project({ "d/a.c": "one", "e/b.c": "two" });
  await untilCacheable();
  await p.sh("gil save");
  return p;
}

/** The paths that a command looked at. It is run again if a busy machine made it give up on the watcher. */
async function helped(p, argv, before = () => {}) {
  for (let tries = 0; tries < 20; tries++) {
    await before();
    const { calls, stdout } = await traced(p, ["-e", "trace=%file"], argv);
    if (!calls.some((call) => call.includes("cache/stat"))) return { calls, stdout };
  }
  assert.fail(`gil ${argv[0]} always scans`);
}

Deno.test("status and save read only what changed, and whatever overwrites or checks scans in full", async () => {
  using p = await savedProject();
  await using _watcher = await startWatch(p);
  const looksAtOthers = ({ calls }) => calls.some((call) => /b\.c"/.test(call));

  p.write({ "d/a.c": "edited" });
  const status = await helped(p, ["status"]);
  assert.match(status.stdout, /M d\/a\.c/);
  const save = await helped(p, ["save"], () => p.write({ "d/a.c": crypto.randomUUID(), ".env": "secret" }));
  assert.deepEqual([status, save].map(looksAtOthers), [false, false]);
  assert.deepEqual([isStored(p, p.read("d/a.c")), isStored(p, "secret")], [true, false]);

  for (const argv of [["undo", "save:1"], ["check", "--", "true"]]) {
    assert.ok(looksAtOthers(await traced(p, ["-e", "trace=%file"], argv)), argv[0]);
  }
  assert.equal(p.read("d/a.c"), "one");
  assertSound(p.root);
});

Deno.test("a suspended watcher holds up no command", async () => {
  using p = await savedProject();
  await using watcher = await startWatch(p);
  await watcher.suspend();
  await p.transcript(`
    $ echo edited > d/a.c; gil save
    Saved save:2.
    $ gil undo
    Returned to save:1 (1 changed)...
  `);
  watcher.resume();
  await assertCurrent(p.root);
});

Deno.test("hosts take over from each other, and the last leaves nothing behind", async () => {
  using p = await savedProject();
  await using first = await startWatch(p);
  await using second = await startWatch(p);
  assert.deepEqual([first.roles(), second.roles()], [["watching"], ["standing-by"]]);
  assert.equal((await p.gil(["watch", "--status"])).watcher.process, first.pid);
  assert.equal(Deno.statSync(privateFolder()).mode & 0o777, 0o700);

  await first.end("SIGKILL");
  p.write({ "d/a.c": "edited" });
  assert.equal((await coverageOf(p.root)).process, second.pid);
  await assertCurrent(p.root);
  assert.deepEqual(await second.end("SIGINT"), { code: 0, stderr: "" });
  assert.deepEqual(Object.values(second.address).filter(exists), []);
});

Deno.test("a host is notified of changes while it stands by, behind a suspended host, and when it watches", async () => {
  using p = await savedProject();
  await using other = await startWatch(p);
  let [changes, role] = [0, undefined];
  await using _host = hostWatcher(p.root, { onChange: () => changes++, onRole: (taken) => (role = taken.role) });
  async function assertHears(path) {
    await sleep(250);
    const before = changes;
    p.write({ [path]: crypto.randomUUID() });
    await until(() => changes > before);
  }

  await until(() => role === "standing-by");
  await assertHears("new/deep/a");
  await assertHears("new/deep/a");
  await other.suspend();
  await assertHears("d/a.c");
  await other.end("SIGTERM");
  await until(() => role === "watching");
  await assertHears("e/b.c");
});

Deno.test("an idle watcher sleeps", async () => {
  using p = await savedProject();
  await using watcher = await startWatch(p);
  const tasks = `/proc/${watcher.pid}/task`;
  const runs = () =>
    namesIn(tasks).map((task) => Deno.readTextFileSync(`${tasks}/${task}/status`).match(/^voluntary.*/m)[0]).join();

  let isAsleep = false;
  for (let tries = 0; tries < 10 && !isAsleep; tries++) {
    const before = runs();
    await sleep(2100);
    isAsleep = runs() === before;
  }
  assert.ok(isAsleep);
});

Deno.test("gil watch needs a store, and ends when its project is moved", async () => {
  using p = project({ a: "one" });
  assert.equal((await p.refused(["watch"])).code, "no-store");
  await p.sh("gil save");
  assert.equal((await p.refused(["watch", "--max-watches", "many"])).code, "usage");
  await using watcher = await startWatch(p);
  Deno.renameSync(p.root, `${p.root}-moved`);
  const { code, stderr } = await watcher.end();
  assert.deepEqual([code, JSON.parse(stderr).error.code], [3, "cannot-watch"]);
});

Deno.test("what a killed host left behind is removed by a later one, and a live host's is not", async () => {
  using one = await savedProject();
  using two = await savedProject();
  using three = await savedProject();
  await using killed = await startWatch(one);
  await using live = await startWatch(two);
  await killed.end("SIGKILL");
  for (const { address } of [killed, live]) Deno.utimeSync(address.marker, 1000, 1000);
  await using _later = await startWatch(three);
  await until(() => !Object.values(killed.address).some(exists));
  assert.ok(Object.values(live.address).every(exists));
});
