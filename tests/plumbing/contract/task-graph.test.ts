import assert from "node:assert/strict";
import { TaskGraph } from "../../../plumbing/contract/task-graph.ts";
import { everyGraph } from "../../support/graphs.ts";

function idsOf(tasks) {
  return tasks.map(({ id }) => id);
}

Deno.test("every forward graph on five tasks has the oracle's order, ancestors and unrelated tasks", () => {
  let count = 0;
  for (const { tasks, order, precedes } of everyGraph()) {
    const graph = new TaskGraph(tasks);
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
