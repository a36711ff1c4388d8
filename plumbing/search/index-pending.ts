import { join } from "node:path";
import type { Store } from "../store/store.ts";
import { analyseFiles } from "./analyse-files.ts";
import type { IndexFile } from "./index-file.ts";
import { readStored } from "./read-source.ts";
import { sectionsOf } from "./sections.ts";
import { indexContent, pathOf, type Source, SOURCE_COLUMNS } from "./sources.ts";

/** The most work that an interruption loses. */
const COMMIT_EVERY_MS = 1000;

/** Indexes every pending content, and returns how many. What has changed since the scan, or is forgotten, stays pending. */
export async function indexPending(store: Store, index: IndexFile): Promise<number> {
  const all = index.all<Source & { content: number }>(
    `SELECT content, ${SOURCE_COLUMNS} FROM contents CROSS JOIN sources ON content = contents.id
     WHERE skipped = 'pending' GROUP BY contents.id`,
  );
  const pending = store.db.read(() => all.filter(({ hash }) => !store.objects.isForgotten(hash)));
  if (pending.length === 0) return 0;
  const files = pending.filter(({ kind }) => kind === "file");
  const stored = pending.filter(({ kind }) => kind !== "file");

  index.run("BEGIN");
  for (const source of stored) indexContent(index, source.content, sectionsOf(readStored(store, source)));
  let [read, changed, committedAt] = [0, 0, performance.now()];
  const versions = files.map((file) => ({ path: join(store.root, pathOf(file)), id: file.hash }));
  for await (const analysis of analyseFiles(versions)) {
    if (analysis === "changed") changed++;
    else indexContent(index, files[read].content, analysis);
    read++;
    store.place.progress?.(`Indexing files: ${read} of ${files.length}`);
    if (performance.now() - committedAt < COMMIT_EVERY_MS) continue;
    index.run("COMMIT");
    index.run("BEGIN");
    committedAt = performance.now();
  }
  index.run("COMMIT");
  return pending.length - changed;
}
