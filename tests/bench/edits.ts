import { join } from "node:path";
import { sleep } from "../../plumbing/base/async.ts";

/** Longer than any timestamp takes to settle, as between two tool calls of an agent. */
export const PAUSE_MS = 100;

/** Up to a dozen files, spread evenly over a shadow repository's, and a way to change them before each contender. */
export async function editsIn(folder, { git }, pattern) {
  const files = (await git("ls-files", pattern)).trimEnd().split("\n");
  const count = Math.min(files.length, 12);
  const chosen = Array.from({ length: count }, (_, index) => files[Math.floor(index * files.length / count)]);

  async function edit() {
    for (const path of chosen) {
      Deno.writeTextFileSync(join(folder, path), `/* ${crypto.randomUUID()} */\n`, { append: true });
    }
    await sleep(PAUSE_MS);
  }
  const afterEdit = (works) =>
    Object.fromEntries(Object.entries(works).map(([name, work]) => [name, { before: edit, work }]));
  return { count, edit, afterEdit };
}
