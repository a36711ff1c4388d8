import assert from "node:assert/strict";
import { State } from "../../../../plumbing/journal/state.ts";
import { decide } from "../../../../porcelain/workflows/run/decide.ts";
import { CANCELLED, TIME_UP } from "../../../../porcelain/workflows/run/needs.ts";
import { reduce } from "../../../../porcelain/workflows/run/reduce.ts";
import { RunState } from "../../../../porcelain/workflows/run/state.ts";
import { tasksOf } from "../../../../porcelain/workflows/run/tasks.ts";
import { failureOf } from "../../../../porcelain/workflows/run/view.ts";
import { everyGraph } from "../../../support/graphs.ts";

const WORK_DEADLINE = 1000;
const VERIFY_MS = 50;
const NO_SERVERS = { flags: [] };
const RESULT = { input: "in", output: "out", key: "key", adoptedFrom: null, withheld: [] };
const NOTHING = { events: [] };

/** A run with no store, process or clock: the test says what came of each need. */
class Run {
  rows = new State();
  state = new RunState(this.rows);
  active = new Map();

  constructor(writer = ["true"]) {
    const profile = writer.tasks ? "linux-command-dag-v1" : "linux-command-v1";
    this.contract = { writer, profile, budget: { verifyMs: VERIFY_MS } };
    const taskIds = tasksOf(this.contract).map(({ id }) => id);
    const setup = { runId: "r", taskIds, workDeadline: WORK_DEADLINE };
    this.submit({ kind: "start", setup, command: null, servers: NO_SERVERS });
  }

  get progress() {
    return this.state.progress;
  }

  decide(input) {
    return decide({ state: this.state, contract: this.contract, inspectCommand: "gil run inspect r" }, input);
  }

  submit(input) {
    const decision = this.decide(input);
    for (const event of decision.events) reduce(this.rows, event, "now");
    return decision;
  }

  schedule() {
    return this.submit({ kind: "schedule", active: new Set(this.active.keys()) });
  }

  /** Starts every task that can start, and returns the ids of all that are running. */
  startReady() {
    for (let { need } = this.schedule(); need?.kind === "prepare"; { need } = this.schedule()) {
      this.active.set(need.task.id, this.submit({ kind: "prepared", task: need.task, input: "in", now: 0 }).need);
    }
    return [...this.active.keys()];
  }

  end(id, isFailure = false) {
    const { task } = this.active.get(id);
    this.active.delete(id);
    const failure = { reason: `${id} broke.`, output: "" };
    this.submit(
      isFailure ? { kind: "attempt-failed", task, failure } : { kind: "attempt-succeeded", task, result: RESULT },
    );
  }

  /** Ends tasks one by one, until none is left or `most` have ended, and returns their ids. */
  runTasks({ failing, most = Infinity } = {}) {
    const ended = [];
    while (ended.length < most && this.startReady().length > 0) {
      const [id] = this.active.keys();
      this.end(id, id === failing);
      ended.push(id);
    }
    return ended;
  }

  recover(retried = [], servers = NO_SERVERS) {
    this.active.clear();
    return this.submit({ kind: "recover", generation: this.progress.generation, retried, command: null, servers });
  }
}

function graphRun(tasks, maxConcurrentTasks = 1) {
  return new Run({ kind: "command-dag", tasks, maxConcurrentTasks });
}

function tasksFrom(dependencies) {
  return Object.entries(dependencies).map(([id, dependsOn]) => ({ id, dependsOn }));
}

function frozenRun() {
  const run = new Run();
  run.runTasks();
  run.submit({ kind: "merged", tree: "candidate", now: 0 });
  return run;
}

function typesOf({ events }) {
  return events.map(({ type }) => type);
}

function endingOf({ progress }) {
  return [progress.execution, progress.verification, failureOf(progress)];
}

Deno.test("a run writes, merges, checks and signs, and is verified only by the last", () => {
  const run = new Run();
  const { task } = run.schedule().need;
  const started = run.submit({ kind: "prepared", task, input: "in", now: 0 });
  assert.deepEqual([typesOf(started), started.need], [["task.started"], {
    kind: "attempt",
    task,
    attempt: 0,
    input: "in",
  }]);
  run.submit({ kind: "attempt-succeeded", task, result: RESULT });
  assert.deepEqual(run.schedule().need, { kind: "merge" });
  run.submit({ kind: "merged", tree: "candidate", now: 10 });
  assert.deepEqual(run.schedule().need, { kind: "check", tree: "candidate", deadline: 10 + VERIFY_MS });

  const result = { verdict: "passed" };
  assert.deepEqual(run.submit({ kind: "checked", result, hasSameKey: true }).need, { kind: "sign", result });
  assert.deepEqual(endingOf(run), ["running", "pending", null]);
  run.submit({ kind: "signed", evidence: "evidence", checks: { verdict: "passed", checks: [] } });
  assert.deepEqual(endingOf(run), ["succeeded", "verified", null]);
  assert.deepEqual(run.schedule(), NOTHING);
  assert.deepEqual(run.submit({ kind: "stopped", stop: CANCELLED }), NOTHING);
});

Deno.test("deciding changes nothing, and gives the same answer again", () => {
  const run = new Run();
  const before = structuredClone(run.rows.changed);
  const input = { kind: "prepared", task: tasksOf(run.contract)[0], input: "in", now: 0 };
  assert.deepEqual(run.decide(input), run.decide(input));
  assert.deepEqual(run.rows.changed, before);
});

Deno.test("a failed check is kept as data, and worded by the view", () => {
  const run = frozenRun();
  const checks = [{ check: "a", passed: true }, { check: "b", passed: false, failure: "failed (exit 1)" }];
  run.submit({ kind: "signed", evidence: "evidence", checks: { verdict: "failed", checks } });
  assert.deepEqual(endingOf(run), ["failed", "violated", "The check b failed (exit 1)."]);
  assert.doesNotMatch(JSON.stringify([...run.rows.changed]), /The check/);
});

Deno.test("nothing is signed under another key, and the next generation checks again without writing", () => {
  const run = frozenRun();
  assert.equal(run.submit({ kind: "checked", result: { verdict: "passed" }, hasSameKey: false }).need, undefined);
  assert.deepEqual(endingOf(run), ["paused", "pending", "The signing key changed while it was running."]);
  run.recover();
  assert.equal(run.schedule().need.kind, "check");
  assert.deepEqual(run.decide({ kind: "schedule", active: new Set([null]) }), NOTHING);
});

Deno.test("tasks start in the graph's order, finished ones are skipped, and a failure holds back only descendants", () => {
  for (const { tasks, order, precedes } of everyGraph()) {
    const run = graphRun(tasks);
    assert.deepEqual(run.runTasks({ most: 2 }), order.slice(0, 2));
    run.recover();
    assert.deepEqual(run.runTasks(), order.slice(2));
    const started = graphRun(tasks, 3).runTasks({ failing: "b" });
    assert.deepEqual(started.toSorted(), order.filter((id) => !precedes("b", id)).toSorted());
  }
});

Deno.test("a task starts as soon as its own dependencies end, within the limit, and the merge waits for all", () => {
  const run = graphRun(tasksFrom({ slow: [], quick: [], first: ["quick"], second: ["quick"] }), 2);
  assert.deepEqual(run.startReady(), ["slow", "quick"]);
  run.end("quick");
  assert.deepEqual(run.startReady(), ["slow", "first"]);
  run.end("first");
  assert.deepEqual(run.startReady(), ["slow", "second"]);
  run.end("second");
  assert.deepEqual(run.schedule(), NOTHING);
  run.end("slow");
  assert.deepEqual(run.schedule().need, { kind: "merge" });
});

Deno.test("a failed writer fails the run, and a failed task of a graph pauses it", () => {
  const lone = new Run();
  lone.runTasks({ failing: "writer" });
  assert.deepEqual(endingOf(lone), ["failed", "pending", "writer broke."]);
  const graph = graphRun(tasksFrom({ a: [], b: ["a"] }));
  graph.runTasks({ failing: "a" });
  assert.deepEqual(endingOf(graph), ["paused", "pending", "These tasks failed: a."]);
});

Deno.test("only chosen tasks are retried: a failed one by its next attempt, an interrupted one by the same", () => {
  const run = graphRun(tasksFrom({ failed: [], interrupted: [], unchosen: [] }), 3);
  run.startReady();
  run.end("failed", true);
  run.recover(["failed", "interrupted"]);
  assert.deepEqual(run.startReady(), ["failed", "interrupted"]);
  assert.deepEqual([...run.active.values()].map(({ attempt }) => attempt), [1, 0]);
  run.runTasks();
  assert.deepEqual(endingOf(run), ["paused", "pending", "These tasks are not done: unchosen."]);
});

Deno.test("after the deadline no task starts, but a result is still adopted, and checking gets no extra time", () => {
  const run = new Run();
  const late = { kind: "prepared", task: run.schedule().need.task, input: "in", now: WORK_DEADLINE };
  assert.deepEqual(run.submit(late), { events: [], need: { kind: "stop", stop: TIME_UP } });
  const adopted = run.submit({ ...late, adoptable: RESULT });
  assert.deepEqual([typesOf(adopted), adopted.need], [["task.succeeded"], undefined]);
  run.submit({ kind: "merged", tree: "candidate", now: 2 * WORK_DEADLINE });
  assert.equal(run.schedule().need.deadline, WORK_DEADLINE + VERIFY_MS);
});

Deno.test("a candidate that is over the budget is never frozen", () => {
  const run = new Run();
  run.runTasks();
  run.submit({ kind: "merged", tree: "candidate", excess: "wrote 3 files", now: 0 });
  assert.deepEqual(endingOf(run), ["failed", "pending", "Together the tasks wrote 3 files."]);
  assert.equal(run.progress.candidate, null);
});

Deno.test("model requests are counted across generations", () => {
  const run = new Run({ kind: "model-agent", maxRequests: 2 });
  const request = () => typesOf(run.submit({ kind: "request-model", task: { id: "writer" } }));
  assert.deepEqual(request(), ["model.requested"]);
  run.recover();
  assert.deepEqual([request(), request()], [["model.requested"], []]);
});

Deno.test("servers are recorded when a generation has some, or the last one had", () => {
  const run = new Run();
  assert.deepEqual(typesOf(run.recover()), ["generation.opened"]);
  assert.deepEqual(typesOf(run.recover([], { flags: ["--seed", "1"] })), ["generation.opened", "means.chosen"]);
  assert.deepEqual(typesOf(run.recover()), ["generation.opened", "means.chosen"]);
  assert.deepEqual(run.state.flags, []);
});

Deno.test("an older generation, an amended run and a cancellation of a stopped run are refused", () => {
  const run = new Run();
  const stopIn = (generation) => run.submit({ kind: "stopped", stop: CANCELLED, generation });
  run.recover();
  assert.throws(() => stopIn(1), { code: "stale-generation", hint: "See where it stands with: gil run inspect r" });

  assert.throws(() => run.decide({ kind: "cancel", isOwned: false }), { code: "not-running" });
  run.submit({ kind: "cancel", isOwned: true });
  assert.ok(run.progress.isCancelRequested);
  stopIn(2);
  assert.throws(() => run.decide({ kind: "cancel", isOwned: true }), { code: "not-running" });

  run.submit({ kind: "supersede", generation: 2, successor: "r.2", command: null });
  assert.throws(() => stopIn(2), { code: "stale-generation" });
});
