import assert from "node:assert/strict";
import { join } from "node:path";
import { inspectRun } from "../../../../porcelain/mod.ts";
import { project } from "../../../support/project.ts";
import {
  approved,
  checkOf,
  filesIn,
  gilRun,
  graph,
  refusedRun,
  started,
  statuses,
  task,
  verified,
} from "../../../support/runs.ts";

/** Lets a task wait, in its sandbox, until another task has succeeded. */
function gate(user, runId = "greeting") {
  const folder = Deno.makeTempDirSync({ dir: user.outside });
  return {
    fields: { runId, mounts: [folder], budget: { workMs: 60_000 } },
    wait: `until ls ${folder} | grep -q open; do sleep 0.05; done`,
    async openAfter(id, running) {
      let isOver = false;
      running.finally(() => isOver = true).catch(() => {});
      const hasSucceeded = () =>
        inspectRun(user.root, runId).then((run) => statuses(run)[id] === "succeeded", () => false);
      while (!isOver && !await hasSucceeded()) await new Promise((resolve) => setTimeout(resolve, 100));
      Deno.writeTextFileSync(join(folder, "open"), "");
      return running;
    },
  };
}

Deno.test("a task can wait for a sibling's child, which waves would deadlock, and still sees neither's files", async () => {
  using user = project({ "base": "" });
  const { fields, wait, openAfter } = gate(user);
  const tasks = [
    task("slow", [], `touch slow; ${wait}; ls > slow`),
    task("quick", [], "ls > quick"),
    task("child", ["quick"], "ls > child"),
    task("late", ["slow"], "ls > late"),
    task("join", ["child", "late"], "ls > join"),
  ];
  await openAfter("child", verified(user, { ...graph(tasks, 2), ...fields }));
  await user.sh("gil run apply greeting --execute");

  const seen = tasks.map(({ id }) => user.read(id).trim().replaceAll("\n", " "));
  assert.deepEqual(seen, [
    "base slow",
    "base quick",
    "base child quick",
    "base late slow",
    "base child join late quick slow",
  ]);
});

Deno.test("deletions, modes, links and empty folders carry over, whichever task ends first", async () => {
  const steps = {
    left: "rm -r old/deep && mkdir -m 700 old/empty && chmod +x tool && mkdir -p -m 755 out && echo l > out/left",
    right: "rm swap && mkdir swap && echo in > swap/in && ln -s tool link && mkdir -p -m 755 out && echo r > out/right",
    join: "test -x tool -a -d old/empty -a -L link -a ! -e old/deep && rm -r swap out/left && echo again > swap",
  };
  const scopes = { left: ["old", "tool", "out/left"], right: ["swap", "link", "out/right"], join: ["swap", "out"] };
  const files = { "old/deep/a": "a", "old/kept": "k", "tool": "t", "swap": "s" };
  using byHand = project(files);
  await byHand.sh(Object.values(steps).join("\n"));

  for (const [first, second, limit] of [["left", "right", 2], ["right", "left", 2], ["left", "right", 1]]) {
    using user = project(files);
    const { fields, wait, openAfter } = gate(user);
    const tasks = Object.entries(steps).map(([id, script]) => {
      const parents = id === "join" ? ["left", "right"] : [];
      return task(id, parents, id === second ? `${wait}; ${script}` : script, { writablePaths: scopes[id] });
    });
    const run = await openAfter(first, verified(user, { ...graph(tasks, limit), ...fields }));
    await user.sh("gil run apply greeting --execute");
    assert.equal(await filesIn(user), await filesIn(byHand));
    assert.equal(run.candidateDigest, await byHand.sh("gil init > /dev/null && gil write-tree"));
  }
});

Deno.test("a failed command, check or scope blocks that task's descendants and no others", async () => {
  using user = project();
  const run = await started(
    user,
    graph([
      task("exits", [], "false"),
      task("unchecked", [], undefined, { checks: [checkOf("test ! -e unchecked")] }),
      task("strays", [], "touch fine"),
      task("fine", [], undefined, { checks: [checkOf("test -f fine && touch scratch")] }),
      task("child", ["unchecked", "fine"]),
      task("grandchild", ["child"]),
      task("free", ["fine"], "test ! -e scratch"),
    ], 2),
  );
  assert.deepEqual([run.status, run.execution, run.candidateDigest], [1, "paused", null]);
  assert.deepEqual(statuses(run), {
    ...{ exits: "failed", unchecked: "failed", strays: "failed", fine: "succeeded" },
    ...{ child: "blocked", grandchild: "blocked", free: "succeeded" },
  });
  const { message } = await refusedRun(user, ["retry-tasks", "greeting", "--execute", "--tasks", "child"]);
  assert.match(message, /^Task child is blocked,/);
});

Deno.test("a retry runs only the chosen tasks, from the stored input, although the folder has changed", async () => {
  using user = project({ "input": "stored\n" });
  const flaky = (id) => task(id, ["done"], [`echo partial > ${id}; false`, `cat input done >> ${id}`]);
  await started(user, graph([task("done", []), flaky("a"), flaky("b"), task("join", ["a", "b"], "cat a b > join")]));
  user.write({ "input": "live\n", "done": "live\n" });

  const retry = (id) => gilRun(user, ["retry-tasks", "greeting", "--execute", "--tasks", id]);
  assert.deepEqual(statuses(await retry("a")), { done: "succeeded", a: "succeeded", b: "failed", join: "blocked" });
  assert.equal((await retry("b")).verification, "verified");

  const { logs } = await gilRun(user, ["logs", "greeting"]);
  assert.deepEqual(logs.map(({ task, generation }) => `${task} ${generation}`), [
    "done 1",
    "a 1",
    "b 1",
    "a 2",
    "b 3",
    "join 3",
    "null 3",
  ]);
  assert.equal(await user.sh("gil run artifact greeting --path join"), "stored\ndone\nstored\ndone");
});

Deno.test("a finished task is adopted across an amendment that never reached it", async () => {
  using user = project();
  const graphWith = (first, last) => graph([task("first", [], first), task("kept", ["first"]), task("last", [], last)]);
  const amend = async (runId, fields) => gilRun(user, ["amend", runId, ...(await approved(user, fields)).slice(1)]);
  await started(user, graphWith("true", "false"));
  assert.equal(statuses(await amend("greeting", graphWith("false", "false"))).kept, "blocked");

  const run = await amend("greeting.2", graphWith("true", "true"));
  assert.deepEqual(run.tasks.map(({ adoptedFrom }) => adoptedFrom), ["greeting", "greeting", null]);
  assert.equal(run.verification, "verified");
});

Deno.test("tasks that pass their own checks do not verify the candidate", async () => {
  using user = project();
  const alone = checkOf("test ! -e a -o ! -e b");
  const tasks = ["a", "b"].map((id) => task(id, [], undefined, { checks: [alone] }));
  const run = await started(user, { ...graph(tasks), checks: [alone] });
  assert.deepEqual([statuses(run), run.verification], [{ a: "succeeded", b: "succeeded" }, "violated"]);
});

Deno.test("tasks share one budget for files", async () => {
  using user = project();
  const run = await started(user, { ...graph([task("a", []), task("b", [])]), budget: { maxFiles: 1 } });
  assert.deepEqual([run.execution, run.candidateDigest], ["failed", null]);
  assert.match(run.failure, /Together the tasks wrote 2 files/);
});
