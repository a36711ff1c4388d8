import assert from "node:assert/strict";
import { Rechecker } from "../../../plumbing/scan/rechecker.ts";
import { scanFolder } from "../../../plumbing/scan/scan.ts";
import { loadStatCache } from "../../../plumbing/scan/stat-cache.ts";
import { folderReader } from "../../../plumbing/system/folder-reader.ts";
import { entriesOf, STAT_WORDS } from "../../../plumbing/system/listing.ts";
import { project } from "../../support/project.ts";
import { untilCacheable } from "../../support/store.ts";

Deno.test("two threads confirm the unchanged folders, and never a changed one", async () => {
  using here = project();
  // Long names make few files enough to be worth a worker.
  await here.sh(`for d in $(seq 40); do mkdir d$d; (cd d$d; seq -f '%0240g' 130 | xargs touch); done`);
  await untilCacheable();
  const cacheFile = `${here.outside}/stat`;
  await scanFolder(here.root, { cacheFile });
  await here.sh(`echo changed > d7/$(printf %0240d 1); touch d8/new; rm d9/$(printf %0240d 2)`);
  const hasWorker = navigator.hardwareConcurrency > 1;

  // This thread dawdles until the worker has had time for all the rest, however long that is.
  let [unconfirmed, taken] = [[], Infinity];
  for (let pause = 50; pause < 30_000 && (unconfirmed.length !== 3 || (hasWorker && taken > 1)); pause *= 3) {
    taken = 0;
    const matches = (...part) => {
      if (taken++ === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
      return folderReader().matches(...part);
    };
    // The worker outlives the scan that started it.
    const earlier = new Rechecker(here.root);
    earlier.startWorkerFor(cacheFile);
    using rechecker = new Rechecker(here.root);
    rechecker.startWorkerFor(cacheFile);
    earlier[Symbol.dispose]();
    const { records } = await loadStatCache(cacheFile, (contents) => rechecker.begin(contents));
    const lister = rechecker.finish(records, { ...folderReader(), matches });
    unconfirmed = [...records.keys()].filter((path) => !lister.isUnchanged(path));
    assert.ok(["d7", "d8", "d9"].every((path) => unconfirmed.includes(path)));
  }
  assert.deepEqual([unconfirmed.toSorted(), taken <= 1], [["d7", "d8", "d9"], hasWorker]);
});

Deno.test("a change to any part of any stat record in a wide folder is seen", async () => {
  using here = project();
  await here.sh(`seq -f '%0240g' 300 | xargs touch`);
  const cacheFile = `${here.outside}/stat`;
  await untilCacheable();
  await scanFolder(here.root, { cacheFile });
  let contents;
  const { records } = await loadStatCache(cacheFile, (given) => contents = given);
  const { listing } = records.get("");
  function isUnchanged() {
    using rechecker = new Rechecker(here.root);
    rechecker.begin(contents);
    return rechecker.finish(records, folderReader()).isUnchanged("");
  }

  assert.ok(isUnchanged());
  entriesOf(listing).forEach(({ offset }, index) => {
    const word = offset + index % STAT_WORDS;
    listing[word]++;
    assert.equal(isUnchanged(), false, `word ${word}`);
    listing[word]--;
  });
});
