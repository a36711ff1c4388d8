/** Results are appended to a file as they come, and a later run goes on from it. */
import { join } from "node:path";
import { unlessMissing } from "../../../plumbing/base/files.ts";
import { listSome } from "../../../plumbing/base/text.ts";

/** The results of `cases` in their order, measuring those that the part's file lacks. A case has a `key` and a `copy`. */
export async function resultsOf({ folder, jobs }, part, cases, measure) {
  const file = join(folder, `${part}.ndjson`);
  const lines = (unlessMissing(() => Deno.readTextFileSync(file)) ?? "").split("\n").filter(Boolean);
  const known = new Map(lines.map(JSON.parse).map(({ key, ...result }) => [key, result]));

  // Cases that share a working copy take turns.
  const queues = Map.groupBy(cases.filter(({ key }) => !known.has(key)), ({ copy }) => copy).values();
  async function work() {
    for (const queue of queues) {
      for (const each of queue) {
        console.error(`${part}: ${each.key}`);
        const result = await measure(each);
        known.set(each.key, result);
        Deno.writeTextFileSync(file, `${JSON.stringify({ key: each.key, ...result })}\n`, { append: true });
      }
    }
  }
  const workers = Array.from({ length: jobs }, work);
  // One case's error must not leave another's processes running.
  await Promise.allSettled(workers);
  await Promise.all(workers);
  return cases.map((each) => ({ ...each, ...known.get(each.key) }));
}

export function share(all, isCounted) {
  const count = all.filter(isCounted).length;
  return all.length === 0 ? "0 of 0" : `${count} of ${all.length} (${(100 * count / all.length).toFixed(1)}%)`;
}

export function printProof(title, { verdict, error, broken = [], doubts = [], notes = [] }) {
  console.log(`- ${title}: **${verdict}**`);
  if (error) console.log(`  - ${error.replaceAll("\n", "\n    ")}`);
  if (broken.length > 0) console.log(`  - broken: ${listSome(broken)}`);
  for (const { kind, message } of doubts) console.log(`  - doubt ${kind}: ${message}`);
  for (const { kind, message } of notes) console.log(`  - note ${kind}: ${message}`);
}

export function printSection(title) {
  console.log(`\n## ${title}\n`);
}
