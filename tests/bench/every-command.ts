/** Times every command of the sequence through each interface that offers it, and through git where that has its like. */
import assert from "node:assert/strict";
import { commandNames } from "../support/manual.ts";
import { BenchProject } from "./bench-project.ts";
import { commandSequence } from "./command-sequence.ts";
import { amount, cpuMilliseconds, GIL, median, peakMegabytes, printTable, timed, withMemory } from "./measure.ts";

const ROUNDS = 3;

/** The ways take turns, since the two servers host a watcher that would serve the others too. */
const WAYS = {
  cli: { title: "CLI" },
  library: { title: "Library" },
  mcp: { title: "MCP", open: (project) => project.openMcp() },
  monitor: { title: "Monitor", open: (project) => project.openMonitor() },
  git: { title: "git" },
};

function labelOf({ command, note }) {
  return `\`${command}\`${note ? `, ${note}` : ""}`;
}

function offers(entry, way) {
  return way === "cli" || way in entry;
}

async function timeUntilReady(serve) {
  const start = performance.now();
  await using server = await serve();
  const milliseconds = performance.now() - start;
  return { milliseconds, cpu: cpuMilliseconds(server.pid), megabytes: peakMegabytes(server.pid) };
}

async function measureOnce(project, entry, way, server) {
  const given = await entry.before?.(way);
  if (way !== "cli") return { milliseconds: await timed(() => entry[way](given, server)) };
  if (entry.serve) return await timeUntilReady(entry.serve);
  const [args, stdin] = [entry.args ?? [], entry.stdin].map((
    part,
  ) => (typeof part === "function" ? part(given) : part));
  return await withMemory(project.folder, [GIL, ...entry.command.split(" "), ...args], { stdin });
}

/** A group is run whole, so an entry that this way does not offer is made through the CLI, and not counted. */
async function measureGroups(project, groups, way, samples) {
  const offered = groups.filter(({ entries }) => entries.some((entry) => offers(entry, way)));
  if (offered.length === 0) return;
  await using server = await WAYS[way].open?.(project);
  for (const { entries, isOnce } of offered) {
    for (let round = 0; round < (isOnce ? 1 : ROUNDS); round++) {
      for (const entry of entries) {
        const figures = await measureOnce(project, entry, offers(entry, way) ? way : "cli", server);
        if (offers(entry, way)) samples.push({ label: labelOf(entry), way, ...figures });
      }
    }
  }
}

function summarize(samples) {
  const valuesOf = (way, figure) => samples.filter((visit) => visit.way === way).map((visit) => visit[figure]);
  const times = Object.fromEntries(Object.keys(WAYS).map((way) => [way, median(valuesOf(way, "milliseconds"))]));
  return { ...times, cpu: median(valuesOf("cli", "cpu")), megabytes: Math.max(...valuesOf("cli", "megabytes")) };
}

/** The figures of each entry, by its label. */
export async function timeEveryCommand(folder) {
  await using project = await BenchProject.in(folder);
  const stages = commandSequence(project);
  const covered = stages.flat().flatMap(({ entries }) => entries.map(({ command }) => command));
  const lacking = (await commandNames()).filter((name) => !covered.includes(name));
  assert.equal(lacking.length, 0, `tests/bench/command-sequence.ts has no entry for: ${lacking.join(", ")}`);

  const samples = [];
  for (const groups of stages) for (const way of Object.keys(WAYS)) await measureGroups(project, groups, way, samples);
  return new Map(Map.groupBy(samples, ({ label }) => label).entries().map(([label, own]) => [label, summarize(own)]));
}

function time(milliseconds) {
  return milliseconds === undefined ? "" : amount(milliseconds, "ms");
}

function printSize(size, figures) {
  const [cli, ...others] = Object.keys(WAYS);
  const rows = figures.entries().map(([label, row]) => [
    label,
    ...[time(row[cli]), time(row.cpu), amount(row.megabytes, "MB")],
    ...others.map((way) => time(row[way])),
  ]);
  console.log();
  printTable([`Command, ${size}`, "CLI", "CPU", "Memory", ...others.map((way) => WAYS[way].title)], rows);
}

function printJoined({ small, medium, large }) {
  const others = Object.keys(WAYS).slice(1);
  const rows = large.entries().map(([label, row]) => {
    const growth = (figure) => `${(row[figure] / medium.get(label)[figure]).toFixed(1)}×`;
    const times = [small?.get(label).cli, medium.get(label).cli, row.cli].map(time);
    const memory = [amount(row.megabytes, "MB"), growth("megabytes")];
    return [label, ...times, growth("cli"), ...memory, ...others.map((way) => time(row[way]))];
  });
  console.log("\nThe CLI at each size. Growth is from medium to large, and every later column is for large.\n");
  const titles = others.map((way) => WAYS[way].title);
  printTable(["Command", "small", "medium", "large", "Growth", "Memory", "Growth", ...titles], rows);
}

/** A table for each size, and then one that joins them. */
export function printCommandTimes(commandTimes) {
  for (const [size, figures] of Object.entries(commandTimes)) printSize(size, figures);
  if (commandTimes.medium && commandTimes.large) printJoined(commandTimes);
}
