import * as library from "../../porcelain/mod.ts";
import { GIL, printRow, race, run } from "./measure.ts";

const CHECKS = [{ claimId: "trivial", argv: ["true"] }];

/** No output is in the store from an earlier round. */
function graphOf(count, shape, maxConcurrentTasks) {
  const tasks = Array.from({ length: count }, (_, index) => ({
    id: `t${index}`,
    dependsOn: shape === "chain" && index > 0 ? [`t${index - 1}`] : [],
    writablePaths: [`out-${index}`],
    attempts: [["sh", "-c", `echo ${crypto.randomUUID()} > out-${index}`]],
  }));
  return { writablePaths: ["."], writer: { kind: "command-dag", maxConcurrentTasks, tasks } };
}

/** A contender that starts a newly planned run of this many tasks. */
function runOf(folder, count, shape, limit) {
  let contract, approve;
  return {
    async before() {
      const graph = graphOf(count, shape, limit);
      contract = JSON.stringify({ runId: crypto.randomUUID(), goal: "Be timed", checks: CHECKS, ...graph });
      // An overlay syncs its whole disk when it ends, so earlier writes would be timed too.
      await run(folder, ["sync"]);
      approve = (await library.planRun(folder, contract)).contractDigest;
    },
    work: () => run(folder, [GIL, "run", "start", "--contract", "-", "--approve", approve], { stdin: contract }),
  };
}

/** Ten times as many tasks should take about ten times as long. */
export async function benchTasks(folder) {
  const parallel = navigator.hardwareConcurrency * 2;
  const graphs = [["one at a time", "flat", 1], [`${parallel} at a time`, "flat", parallel], [
    "in a chain",
    "chain",
    1,
  ]];
  for (const [label, shape, limit] of graphs) {
    const { peer } = await race(3, { peer: runOf(folder, 100, shape, limit) });
    const { gil } = await race(1, { gil: runOf(folder, 1000, shape, limit) });
    printRow(`1,000 trivial tasks, ${label}, medium`, { gil, peer }, "100 tasks", { atLeast: 1 / 12 });
  }
}
