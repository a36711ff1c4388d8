import { join } from "node:path";

export const REPOSITORY = join(import.meta.dirname, "..", "..");
export const GIL = join(REPOSITORY, "dist", "bin", "gil");
export const pathWithGil = () => `${join(GIL, "..")}:${Deno.env.get("PATH")}`;
export const MEMORY_LIMIT_MB = 500;
const MS_IN_A_TICK = 10;

/** Runs a whole process, which must succeed, and returns what it printed. */
export async function run(cwd, argv, { stdin, env } = {}) {
  const options = { args: argv.slice(1), cwd, env, stdin: stdin ? "piped" : "null", stdout: "piped", stderr: "piped" };
  const child = new Deno.Command(argv[0], options).spawn();
  if (stdin) await new Blob([stdin]).stream().pipeTo(child.stdin);
  const { success, stdout, stderr } = await child.output();
  if (!success) throw new Error(`${argv.join(" ")} failed in ${cwd}:\n${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout);
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/**
 * The median time of each contender. They take turns, so that a slow spell of the machine falls on all of them, and the
 * first turn only warms up. A contender is a function, or `{before, work}` where `before` is not timed.
 */
export async function race(rounds, contenders) {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const [name, contender] of Object.entries(contenders)) {
      await contender.before?.(round);
      const elapsed = await timed(() => (contender.work ?? contender)(round));
      if (round > 0) times[name].push(elapsed);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, values]) => [name, median(values)]));
}

/** The time, the CPU time and the peak resident memory, in megabytes, of one process. */
export async function withMemory(cwd, argv, options) {
  const file = Deno.makeTempFileSync();
  const measuring = ["/usr/bin/time", "--format=%U %S %M", `--output=${file}`];
  const milliseconds = await timed(() => run(cwd, [...measuring, ...argv], options));
  const [user, system, kibibytes] = Deno.readTextFileSync(file).split(" ").map(Number);
  Deno.removeSync(file);
  return { milliseconds, cpu: (user + system) * 1000, megabytes: kibibytes * 1024 / 1e6 };
}

/** The peak resident memory so far of a process that is still running. */
export function peakMegabytes(pid) {
  return Number(/^VmHWM:\s*(\d+)/m.exec(Deno.readTextFileSync(`/proc/${pid}/status`))[1]) * 1024 / 1e6;
}

/** The CPU time so far of a process that is still running. */
export function cpuMilliseconds(pid) {
  const [user, system] = Deno.readTextFileSync(`/proc/${pid}/stat`).split(") ")[1].split(" ").slice(11, 13).map(Number);
  return (user + system) * MS_IN_A_TICK;
}

export async function megabytesOnDisk(path) {
  return parseInt(await run("/", ["du", "--summarize", "--block-size=1", path])) / 1e6;
}

export function amount(value, unit) {
  if (unit === "ms" && value >= 1000) return `${(value / 1000).toFixed(2)} s`;
  return `${value.toFixed(value < 10 ? 1 : 0)} ${unit}`;
}

function printCells(cells) {
  console.log(`| ${cells.join(" | ")} |`);
}

export function printTable(heading, rows = []) {
  [heading, heading.map(() => "---"), ...rows].forEach(printCells);
}

export function printHeading() {
  printTable(["Work", "gil", "Library", "Peer", "Peer ÷ gil", "Target", "Met"]);
}

/** One row of the table. `atLeast` is the target for the peer's figure divided by gil's. */
export function printRow(work, { gil, library, peer }, peerName, { atLeast, unit = "ms" } = {}) {
  const ratio = peer / gil;
  const cells = [
    work,
    amount(gil, unit),
    library === undefined ? "" : amount(library, unit),
    `${peerName}: ${amount(peer, unit)}`,
    ratio.toFixed(2),
    atLeast ? `≥ ${Number(atLeast.toFixed(2))}` : "",
    atLeast ? (ratio >= atLeast ? "yes" : "**no**") : "",
  ];
  printCells(cells);
}
