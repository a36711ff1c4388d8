/**
 * The long form of the crash tests. Each line that it prints is a finished job, so it can be taken up again from any.
 *
 *   deno task torture                              everything
 *   deno task torture suite [FILE...]              the tests, with every point of the sweeps that they otherwise sample
 *   deno task torture sweep|recovery [COMMAND...]  every point of those commands, or of the recoveries from them
 *   deno task torture sequences|kills|crowds [FIRST LAST]  those seeds of the model test
 *   deno task torture fuzz [FIRST LAST]  those seeds of mangled input for each parser
 */
import { torture } from "./launch.ts";
import { SITUATIONS } from "./situations.ts";

const SEEDS = { sequences: 10_000, kills: 300, crowds: 100, fuzz: 2000 };
const JOBS_A_RANGE = 20;

function* jobs(kind, rest) {
  if (kind === "sweep" || kind === "recovery") {
    for (const name of rest.length > 0 ? rest : Object.keys(SITUATIONS)) yield [kind, name, 1];
    return;
  }
  if (!(kind in SEEDS)) throw new Error(`There is no job "${kind}".`);
  const [first = 1, last = SEEDS[kind]] = rest.map(Number);
  const step = SEEDS[kind] / JOBS_A_RANGE;
  for (let seed = first; seed <= last; seed += step) yield [kind, seed, Math.min(last, seed + step - 1)];
}

async function runSuite(files) {
  const args = ["test", "-A", "--no-check", "--parallel", ...(files.length > 0 ? files : ["tests/"])];
  const { success } = await new Deno.Command(Deno.execPath(), { args, env: { TEST_SWEEP: "all" } }).spawn().status;
  if (!success) throw new Error("The tests failed with TEST_SWEEP=all.");
}

async function runJobs(kind, rest) {
  const total = {};
  for (const job of jobs(kind, rest)) {
    const counts = await torture(...job);
    console.log(job.join(" "), JSON.stringify(counts));
    for (const [name, count] of Object.entries(counts)) total[name] = (total[name] ?? 0) + count;
  }
  console.log(kind, "in all", JSON.stringify(total));
}

const [only, ...rest] = Deno.args;
for (const kind of only ? [only] : ["suite", "sweep", "recovery", ...Object.keys(SEEDS)]) {
  await (kind === "suite" ? runSuite(rest) : runJobs(kind, rest));
}
