import { removeAll } from "../../plumbing/base/files.ts";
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

/** Contenders that start a newly planned run, through the CLI and through the library. */
function starts(folder, newTerms) {
  let contract, approve;
  async function before() {
    contract = JSON.stringify({ runId: crypto.randomUUID(), goal: "Be timed", checks: CHECKS, ...newTerms() });
    // Otherwise gil would be timed waiting for the disk to take the peer's copy.
    await run(folder, ["sync"]);
    approve = (await library.planRun(folder, contract)).contractDigest;
  }
  return {
    gil: {
      before,
      work: () => run(folder, [GIL, "run", "start", "--contract", "-", "--approve", approve], { stdin: contract }),
    },
    library: { before, work: () => library.startRun(folder, contract, { approve }) },
  };
}

function copying(folder, source) {
  const copy = `${folder}.copy`;
  return { before: () => removeAll(copy), work: () => run("/", ["cp", "-a", source, copy]) };
}

/** The tasks as a script would run them without gil, with no sandbox and nothing kept. */
function tasksInCopies(folder, source, count) {
  const task = 'cp -a "$1" "$2"; (cd "$2"; sh -c "echo $index > out-$index"); rm -r "$2"';
  const argv = ["sh", "-ec", `for index in $(seq ${count}); do ${task}; done`, "sh", source, `${folder}.copy`];
  return { before: () => removeAll(`${folder}.copy`), work: () => run("/", argv) };
}

/** `source` is the tree without a store in it, which is what the peer copies. */
export async function benchRun(size, folder, source) {
  const trivial = starts(folder, () => ({ writablePaths: ["out"], writer: ["sh", "-c", "echo done > out"] }));
  const times = await race(5, { ...trivial, peer: copying(folder, source) });
  printRow(
    `Verified run of a trivial writer, base warm, ${size}`,
    times,
    "cp -a",
    size === "large" ? { atLeast: 10 } : {},
  );
}

export async function benchTasks(folder, source) {
  const { peer: oneCopy } = await race(15, { peer: copying(folder, source) });
  const cores = navigator.hardwareConcurrency;
  for (
    const [label, shape, limit] of [["one at a time", "flat", 1], [`${cores * 2} at a time`, "flat", cores * 2], [
      "in a chain",
      "chain",
      1,
    ]]
  ) {
    const hundred = await race(3, starts(folder, () => graphOf(100, shape, limit)));
    printRow(`100 trivial tasks, ${label}, medium`, { ...hundred, peer: oneCopy * 100 }, "100 × cp -a", {
      atLeast: 10,
    });
    const { gil } = await race(1, { gil: starts(folder, () => graphOf(1000, shape, limit)).gil });
    printRow(`1,000 trivial tasks, ${label}, medium`, { gil, peer: hundred.gil }, "100 tasks", { atLeast: 1 / 12 });
  }
  const { gil } = starts(folder, () => graphOf(100, "flat", 1));
  const times = await race(3, { gil, peer: tasksInCopies(folder, source, 100) });
  printRow("100 trivial tasks, beside a script, medium", times, "copy, run, remove");
}
