/** Times every command of the itinerary through each interface that offers it, and through git where that has its like. */
import assert from "node:assert/strict";
import { commandNames } from "../support/manual.ts";
import { itinerary } from "./itinerary.ts";
import { amount, cpuMilliseconds, GIL, median, peakMegabytes, printTable, timed, withMemory } from "./measure.ts";
import { Trip } from "./trip.ts";

const ROUNDS = 3;

/** The ways take turns, since the two servers host a watcher that would serve the others too. */
const WAYS = {
  cli: { title: "CLI" },
  library: { title: "Library" },
  mcp: { title: "MCP", open: (trip) => trip.openMcp() },
  monitor: { title: "Monitor", open: (trip) => trip.openMonitor() },
  git: { title: "git" },
};

function labelOf({ command, note }) {
  return `\`${command}\`${note ? `, ${note}` : ""}`;
}

function offers(stop, way) {
  return way === "cli" || way in stop;
}

async function timeUntilReady(serve) {
  const start = performance.now();
  await using server = await serve();
  const milliseconds = performance.now() - start;
  return { milliseconds, cpu: cpuMilliseconds(server.pid), megabytes: peakMegabytes(server.pid) };
}

async function visit(trip, stop, way, server) {
  const given = await stop.before?.(way);
  if (way !== "cli") return { milliseconds: await timed(() => stop[way](given, server)) };
  if (stop.serve) return await timeUntilReady(stop.serve);
  const [args, stdin] = [stop.args ?? [], stop.stdin].map((part) => (typeof part === "function" ? part(given) : part));
  return await withMemory(trip.folder, [GIL, ...stop.command.split(" "), ...args], { stdin });
}

/** A leg is travelled whole, so a stop that this way does not offer is made through the CLI, and not counted. */
async function travel(trip, legs, way, visits) {
  const offered = legs.filter(({ stops }) => stops.some((stop) => offers(stop, way)));
  if (offered.length === 0) return;
  await using server = await WAYS[way].open?.(trip);
  for (const { stops, isOnce } of offered) {
    for (let round = 0; round < (isOnce ? 1 : ROUNDS); round++) {
      for (const stop of stops) {
        const figures = await visit(trip, stop, offers(stop, way) ? way : "cli", server);
        if (offers(stop, way)) visits.push({ label: labelOf(stop), way, ...figures });
      }
    }
  }
}

function summarize(visits) {
  const valuesOf = (way, figure) => visits.filter((visit) => visit.way === way).map((visit) => visit[figure]);
  const times = Object.fromEntries(Object.keys(WAYS).map((way) => [way, median(valuesOf(way, "milliseconds"))]));
  return { ...times, cpu: median(valuesOf("cli", "cpu")), megabytes: Math.max(...valuesOf("cli", "megabytes")) };
}

/** The figures of each stop, by its label. */
export async function tour(folder) {
  await using trip = await Trip.in(folder);
  const stages = itinerary(trip);
  const toured = stages.flat().flatMap(({ stops }) => stops.map(({ command }) => command));
  const lacking = (await commandNames()).filter((name) => !toured.includes(name));
  assert.equal(lacking.length, 0, `tests/bench/itinerary.ts has no stop for: ${lacking.join(", ")}`);

  const visits = [];
  for (const legs of stages) for (const way of Object.keys(WAYS)) await travel(trip, legs, way, visits);
  return new Map(Map.groupBy(visits, ({ label }) => label).entries().map(([label, own]) => [label, summarize(own)]));
}

function time(milliseconds) {
  return milliseconds === undefined ? "" : amount(milliseconds, "ms");
}

function printTour(size, figures) {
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
export function printTours(tours) {
  for (const [size, figures] of Object.entries(tours)) printTour(size, figures);
  if (tours.medium && tours.large) printJoined(tours);
}
