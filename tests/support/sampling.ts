/** How much of a large space of cases a test tries, as set by `TEST_SEED`, `TEST_SWEEP` and `FC_RUNS`. */
import { hash } from "node:crypto";
import * as fc from "fast-check";

function numberIn(variable: string): number {
  const text = Deno.env.get(variable) || "1";
  const value = Number(text);
  if (!(value > 0)) throw new Error(`${variable} is "${text}", but must be a positive number.`);
  return value;
}

export const TEST_SEED: number = numberIn("TEST_SEED");

/** `count` of the points, in their order, chosen by `TEST_SEED`. With `TEST_SWEEP=all`, every point. */
export function sample<Point>(points: readonly Point[], count: number): Point[] {
  if (Deno.env.get("TEST_SWEEP") === "all") return [...points];
  const ranks = points.map((_, index) => hash("sha1", `${TEST_SEED} ${index}`));
  const chosen = new Set(ranks.toSorted().slice(0, count));
  return points.filter((_, index) => chosen.has(ranks[index]));
}

/** Parameters for fast-check that try the same cases every time. `FC_RUNS` multiplies their number. */
export function seededRuns(runs: number, seed = 1): { seed: number; numRuns: number } {
  return { seed, numRuns: Math.ceil(runs * numberIn("FC_RUNS")) };
}

/** Checks a property of some arbitraries, with `seededRuns(runs)`. */
export function forAll<Values extends [unknown, ...unknown[]]>(
  runs: number,
  ...arbitrariesAndBody: Parameters<typeof fc.asyncProperty<Values>>
): Promise<void> {
  return fc.assert(fc.asyncProperty<Values>(...arbitrariesAndBody), seededRuns(runs));
}
