import assert from "node:assert/strict";
import { folderReader } from "../../../plumbing/worktree/folder-reader.ts";
import { entriesOf } from "../../../plumbing/worktree/listing.ts";
import { scanFolder } from "../../../plumbing/worktree/scan.ts";
import { SecondLister } from "../../../plumbing/worktree/second-lister.ts";
import { loadStatCache } from "../../../plumbing/worktree/stat-cache.ts";
import { sleep } from "../../../plumbing/store/lock.ts";
import { project } from "../../support/project.ts";

const FOLDERS = 40;

Deno.test("the second lister spares the walk unchanged folders, and never a changed one", async () => {
  using here = project();
  // Long names make few files enough to be worth a worker.
  await here.sh(`for d in $(seq ${FOLDERS}); do mkdir d$d; (cd d$d; seq -f '%0240g' 90 | xargs touch); done`);
  await sleep(50);
  const cacheFile = `${here.outside}/stat`;
  await scanFolder(here.root, { cacheFile });
  const { base: records } = loadStatCache(cacheFile);
  await here.sh(`echo changed > d7/$(printf %0240d 1); touch d8/new; rm d9/$(printf %0240d 2)`);

  const folders = [...records.keys()].filter(Boolean);
  const paths = folders.map((path) => here.path(path));
  const fresh = paths.map((path) => entriesOf(folderReader().list(path)));
  const changed = ["d7", "d8", "d9"].map((path) => here.path(path));
  const expected = navigator.hardwareConcurrency > 1 ? changed : paths;

  // How far the worker has got is a matter of timing, and the listings must be right whatever it is.
  let listed = [];
  for (let pause = 1; listed.length !== expected.length && pause < 30_000; pause *= 3) {
    listed = [];
    const counting = { ...folderReader(), list: (path) => (listed.push(path), folderReader().list(path)) };
    using lister = new SecondLister(cacheFile);
    const reader = lister.help(counting, here.root, records);
    await sleep(pause);
    assert.deepEqual(folders.map((path) => entriesOf(reader.list(here.path(path), records.get(path).listing))), fresh);
  }
  assert.deepEqual(listed.toSorted(), expected.toSorted());
});
