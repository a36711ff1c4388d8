import { join } from "node:path";
import { sleep } from "../store/lock.ts";
import type { Store } from "../store/store.ts";
import type { IndexFile } from "./index-file.ts";
import { analyseFile } from "./read-file.ts";
import { readKept } from "./read-source.ts";
import { sectionsOf } from "./sections.ts";
import { fillContent, pathOf, type Source, SOURCE_COLUMNS } from "./sources.ts";

const BATCH = 2000;

/** Indexes every pending content, and returns how many. What was committed survives an interruption. */
export async function fillPending(store: Store, index: IndexFile): Promise<number> {
  const pending = index.all<Source & { content: number }>(
    `SELECT content, ${SOURCE_COLUMNS} FROM contents JOIN sources ON content = contents.id
     WHERE skipped = 'pending' GROUP BY content ORDER BY content`,
  );
  let filled = 0;
  for (let start = 0; start < pending.length; start += BATCH) {
    index.write(() => {
      for (const source of pending.slice(start, start + BATCH)) {
        const analysis = source.kind === "file"
          ? analyseFile(join(store.root, pathOf(source)), source.hash)
          : sectionsOf(readKept(store, source));
        if (analysis === "changed") continue;
        fillContent(index, source.content, analysis);
        filled++;
      }
    });
    store.place.progress?.(`Indexing: ${filled} of ${pending.length}`);
    await sleep(0);
  }
  return filled;
}
