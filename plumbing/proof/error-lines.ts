/** Compares the output of two failures of a check that gives no single results. */

/** What differs from one run to the next, or when a line is added above an error. */
const VOLATILE = /\/tmp\/\S+|0x[0-9a-f]+|\b[0-9a-f]{8,}\b|\d+(\.\d+)?/gi;
const HARMLESS = /^\s*($|[✓✔]|(ok|pass(ed)?|compiling|building|checking|running|finished|warning|note)\b)/i;

function shapeOf(line: string): string {
  return line.replace(VOLATILE, "#").replace(/\s+/g, " ").trim();
}

/** The lines of `now` that `before` does not have, or has fewer of. */
export function newErrorLines(before: string, now: string): string[] {
  const counts = new Map<string, number>();
  for (const shape of before.split("\n").map(shapeOf)) counts.set(shape, (counts.get(shape) ?? 0) + 1);
  return now.split("\n").filter((line) => {
    const left = counts.get(shapeOf(line)) ?? 0;
    counts.set(shapeOf(line), left - 1);
    return left <= 0 && !HARMLESS.test(line);
  });
}
