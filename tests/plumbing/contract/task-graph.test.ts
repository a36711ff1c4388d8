import assert from "node:assert/strict";
import { TaskGraph } from "../../../plumbing/contract/task-graph.ts";
import { schedule } from "../../../porcelain/workflows/run/schedule.ts";

const IDS = [..."abcde"];
const EDGES = IDS.flatMap((to, index) => IDS.slice(0, index).map((from) => from + to));

function permutations(items) {
  if (items.length === 0) return [[]];
  return items.flatMap((first, index) => permutations(items.toSpliced(index, 1)).map((rest) => [first, ...rest]));
}

function idsOf(tasks) {
  return tasks.map(({ id }) => id);
}

function hasPath(edges, from, to) {
  return edges.some(([start, end]) => start === from && (end === to || hasPath(edges, end, to)));
}

/** All 1,024 forward graphs, each listed three ways. The oracle's order is the first valid one of all 120. */
function* everyGraph() {
  for (const listing of ["abcde", "edcba", "cedab"]) {
    const orders = permutations([...listing]);
    for (let bits = 0; bits < 1 << EDGES.length; bits++) {
      const edges = EDGES.filter((_, index) => (bits >> index) & 1);
      const tasks = [...listing].map((id) => ({ id, dependsOn: IDS.filter((from) => edges.includes(from + id)) }));
      const order = orders.find((each) => edges.every(([from, to]) => each.indexOf(from) < each.indexOf(to)));
      yield { graph: new TaskGraph(tasks), order, precedes: (from, to) => hasPath(edges, from, to) };
    }
  }
}

async function startsOf(graph, { limit = 1, done = [], failing } = {}) {
  const starts = [];
  const run = ({ id }) => Promise.resolve(starts.push(id) && id !== failing);
  await schedule(graph, { limit, isDone: (id) => done.includes(id), run, onError: assert.fail });
  return starts;
}

Deno.test("every forward graph on five tasks has the oracle's order, ancestors and unrelated tasks", () => {
  let count = 0;
  for (const { graph, order, precedes } of everyGraph()) {
    count++;
    assert.deepEqual(idsOf(graph.order), order);
    for (const { id, dependsOn } of graph.tasks) {
      const ancestors = order.filter((other) => precedes(other, id));
      const unrelated = order.filter((other) => other !== id && !precedes(other, id) && !precedes(id, other));
      assert.deepEqual(idsOf(graph.ancestorsOf(id)), ancestors);
      assert.deepEqual(idsOf(graph.membersOf(graph.unrelatedTo(id))), unrelated);
      for (const parent of dependsOn) {
        const rest = ancestors.filter((other) => other !== parent && !precedes(other, parent));
        assert.deepEqual(idsOf(graph.ancestorsOf(id, parent)), rest);
      }
    }
  }
  assert.equal(count, 3 * 1024);
});

Deno.test("the scheduler starts tasks in that order, skips finished ones, and holds back only descendants", async () => {
  for (const { graph, order, precedes } of everyGraph()) {
    assert.deepEqual(await startsOf(graph), order);
    assert.deepEqual(await startsOf(graph, { done: order.slice(0, 2) }), order.slice(2));
    const starts = await startsOf(graph, { limit: 3, failing: "b" });
    assert.deepEqual(starts.toSorted(), IDS.filter((id) => !precedes("b", id)));
  }
});

/** A schedule whose tasks end only when the test says so. */
function heldSchedule(dependencies, limit) {
  const graph = new TaskGraph(Object.entries(dependencies).map(([id, dependsOn]) => ({ id, dependsOn })));
  const running = new Map();
  const state = { stops: 0, outcome: "open" };
  const run = ({ id }) => running.set(id, Promise.withResolvers()).get(id).promise;
  schedule(graph, { limit, isDone: () => false, run, onError: () => state.stops++ })
    .then(() => state.outcome = "done", (error) => state.outcome = error);

  async function end(id, error) {
    if (error) running.get(id).reject(error);
    else running.get(id).resolve(true);
    running.delete(id);
    await new Promise((resolve) => setTimeout(resolve));
    return [...running.keys()];
  }
  return { state, end };
}

Deno.test("a task starts as soon as its own dependencies end, within the limit", async () => {
  const { state, end } = heldSchedule({ slow: [], quick: [], first: ["quick"], second: ["quick"] }, 2);
  assert.deepEqual(await end("quick"), ["slow", "first"]);
  assert.deepEqual(await end("first"), ["slow", "second"]);
  await end("second");
  assert.equal(state.outcome, "open");
  await end("slow");
  assert.equal(state.outcome, "done");
});

Deno.test("after an error nothing more starts, the rest are awaited, and the first cause is kept", async () => {
  const { state, end } = heldSchedule({ a: [], b: [], c: [] }, 2);
  assert.deepEqual(await end("b", "first"), ["a"]);
  assert.deepEqual(state, { stops: 1, outcome: "open" });
  assert.deepEqual(await end("a", "second"), []);
  assert.deepEqual(state, { stops: 1, outcome: "first" });
});
