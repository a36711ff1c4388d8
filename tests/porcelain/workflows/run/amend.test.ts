import assert from "node:assert/strict";
import { removeAll } from "../../../../plumbing/base/files.ts";
import { graph, LEFT, OUT, Rig, RIGHT, shell, task, WRITERS } from "../../../support/faults.ts";
import { sample } from "../../../support/sampling.ts";

const GRAPH = WRITERS["command-dag"];

/** Amends the run `r`, and returns the successor with the tasks that it really ran. */
async function amended(rig, changes) {
  const before = rig.dispatched().length;
  const successor = await rig.state("amend", "r", ...await rig.approval(changes));
  return { ...successor, ran: rig.dispatched().slice(before).sort() };
}

const AMENDMENTS = {
  "a new budget adopts every task, and still runs the checks": [{ budget: { workMs: 600_000 } }, []],
  "a changed task with the same output is run, and its dependant adopted": [
    { writer: graph(task("left", "printf hello > left.txt"), RIGHT, OUT) },
    ["left"],
  ],
  "a task whose input changed is run again": [
    { writer: graph(task("left", "printf hello > left.txt; chmod +x left.txt"), RIGHT, OUT) },
    ["left", "out"],
  ],
  "a task with a new scope is run again": [
    { writer: graph(LEFT, RIGHT, { ...OUT, writablePaths: ["out.txt", "left.txt"] }) },
    ["out"],
  ],
};

for (const [name, [changes, ran]] of sample(Object.entries(AMENDMENTS), 3)) {
  Deno.test(`amend: ${name}`, async () => {
    using rig = new Rig(GRAPH, { isApart: true });
    await rig.start();
    const successor = await amended(rig, changes);
    rig.assertVerified(successor);
    assert.deepEqual(successor.ran, ["checks", ...ran]);
    for (const { id, adoptedFrom } of successor.tasks) assert.equal(adoptedFrom, ran.includes(id) ? null : "r");
  });
}

Deno.test("a changed environment or base adopts nothing", async () => {
  for (const change of [(rig) => rig.contract.env.push("MODE=other"), (rig) => rig.write({ "more.txt": "" })]) {
    using rig = new Rig(GRAPH);
    await rig.start();
    change(rig);
    assert.deepEqual((await amended(rig)).ran, ["checks", "left", "out", "right"]);
  }
});

Deno.test("amending as it is uses the stored base, although the folder is gone", async () => {
  using rig = new Rig(WRITERS.command, { isApart: true, files: { "node_modules/a.js": "" } });
  await rig.crashAt(["writer"]);
  removeAll(rig.workspace);
  const { baseDigest } = await rig.state("inspect", "r");
  const successor = await rig.finish();
  assert.deepEqual([successor.runId, successor.baseDigest], ["r.2", baseDigest]);
});

Deno.test("an amendment needs its own approval, and honours the guards", async () => {
  using rig = new Rig();
  const { contractDigest } = await rig.start();
  const approval = await rig.approval({ goal: "Greet it again" });
  assert.equal((await rig.refusal("amend", "r", ...approval.with(-1, contractDigest))).code, "not-approved");
  assert.equal((await rig.refusal("amend", "r", ...approval, "--revision", "1")).code, "stale-revision");

  const successor = await rig.state("amend", "r", ...approval, "--command-id", "once");
  assert.deepEqual(await rig.state("amend", "r", ...approval, "--command-id", "once"), successor);
  assert.deepEqual(rig.dispatched(), ["writer", "checks", "checks"]);
});

Deno.test("while its successor runs, a crashed run reads as paused and points to it", async () => {
  using rig = new Rig();
  await rig.crashAt(["writer"]);
  const amend = ["amend", "r", ...await rig.approval({ runId: "s" })];
  const { ended } = await rig.launchUntil(["writer"], amend);

  const { execution, reason, successor } = await rig.state("inspect", "r");
  assert.deepEqual([execution, reason, successor], ["paused", "superseded", "s"]);
  assert.equal((await rig.refusal("cancel", "r")).code, "not-running");
  for (const words of [["restart-writer", "r", "--execute"], amend]) {
    const { code, hint } = await rig.refusal(...words);
    assert.equal(code, "superseded");
    assert.equal((await rig.follow(hint)).execution, "running");
  }
  rig.release();
  rig.assertVerified(JSON.parse((await ended).stdout));
});

for (const mode of ["killed before", "killed after"]) {
  Deno.test(`an amendment ${mode} its first write leaves exactly one run to go on with`, async () => {
    using rig = new Rig();
    await rig.crashAt(["check"]);
    const { ended } = rig.launch(["amend", "r", ...await rig.approval()], { at: "run.started run 1", mode });
    assert.equal((await ended).signal, "SIGKILL");

    const { runs } = await rig.state("list");
    const expected = mode === "killed before" ? [["r", null]] : [["r", "r.2"], ["r.2", null]];
    assert.deepEqual(runs.map(({ runId, successor }) => [runId, successor]), expected);
    await rig.finish(runs.at(-1).runId);
    assert.deepEqual(rig.dispatched(), ["writer", "checks", "checks"]);
  });
}

Deno.test("applying a run that has been amended gives that run's result, and names its successor", async () => {
  using rig = new Rig();
  await rig.start();
  rig.assertVerified(await amended(rig, { writer: shell("printf 'hello world' | tee out.txt > left.txt") }));
  const { code, stderr } = await rig.run(["gil", "run", "apply", "r", "--execute"]);
  assert.deepEqual([code, rig.has("out.txt"), rig.has("left.txt")], [0, true, false]);
  assert.match(stderr, /amended as r\.2/);
});
