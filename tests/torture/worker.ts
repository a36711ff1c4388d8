/** Does one job in a process that has `faults.c` preloaded, and prints its counts as JSON. `launch.ts` starts it. */
import { fuzz } from "./fuzz.ts";
import { playSeed } from "./model.ts";
import { SITUATIONS } from "./situations.ts";
import { sweepCommand, sweepRecovery } from "./sweep.ts";

const [root, job, first, last] = Deno.args;

async function playSeeds() {
  const counts = { sequences: 0, commands: 0, faults: 0, kills: 0, crowds: 0 };
  for (let seed = Number(first); seed <= Number(last); seed++, counts.sequences++) {
    await playSeed(root, job, seed, counts);
  }
  return counts;
}

async function sweepAll(sweep) {
  const total = {};
  for (const name of first === "all" ? Object.keys(SITUATIONS) : [first]) {
    for (const [key, count] of Object.entries(await sweep(root, name, Number(last)))) {
      total[key] = (total[key] ?? 0) + count;
    }
  }
  return total;
}

const sweep = { sweep: sweepCommand, recovery: sweepRecovery }[job];
const counts = sweep ? sweepAll(sweep) : job === "fuzz" ? fuzz(root, Number(first), Number(last)) : playSeeds();
console.log(JSON.stringify(await counts));
