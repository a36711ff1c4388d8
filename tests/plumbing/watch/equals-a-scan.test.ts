import * as fc from "fast-check";
import assert from "node:assert/strict";
import { join } from "node:path";
import { sleep } from "../../../plumbing/base/async.ts";
import { ifPossible } from "../../../plumbing/base/files.ts";
import { scanFolder } from "../../../plumbing/scan/scan.ts";
import { currentTree } from "../../../plumbing/watch/current-tree.ts";
import { withCurrentTree } from "../../../plumbing/watch/store-current-tree.ts";
import { edit, EDITS, path, projectToEdit } from "../../support/edits.ts";
import { forAll } from "../../support/sampling.ts";
import { assertSound, storeAt, untilCacheable } from "../../support/store.ts";
import { assertCurrent, coverageOf, flood, startWatch, talkTo } from "../../support/watch.ts";

const slot = fc.constantFrom("one", "two");
const unseenEdit = fc.oneof(
  fc.tuple(fc.constant("hardLink"), path, slot),
  fc.tuple(fc.constant("linkBack"), slot, path),
  fc.tuple(fc.constant("writeOutside"), slot),
  fc.tuple(fc.constant("moveOut"), path, slot),
  fc.tuple(fc.constant("moveIn"), slot, path),
  fc.tuple(fc.constant("rename"), path, path),
  fc.tuple(fc.constant("read"), path),
);

const ALL_EDITS = {
  ...EDITS,
  hardLink: (p, path, slot) => Deno.linkSync(p.path(path), join(p.outside, slot)),
  linkBack: (p, slot, path) => Deno.linkSync(join(p.outside, slot), p.path(path)),
  writeOutside(p, slot) {
    for (const file of [slot, `${slot}/a`]) {
      ifPossible(() => Deno.writeTextFileSync(join(p.outside, file), "+", { append: true, create: false }));
    }
  },
  moveOut: (p, path, slot) => Deno.renameSync(p.path(path), join(p.outside, slot)),
  moveIn: (p, slot, path) => Deno.renameSync(join(p.outside, slot), p.path(path)),
  rename: (p, from, to) => Deno.renameSync(p.path(from), p.path(to)),
  read: (p, path) => Deno.readFileSync(p.path(path)),
};

const round = fc.record({
  edits: fc.array(fc.oneof(edit, unseenEdit), { minLength: 1, maxLength: 4 }),
  fault: fc.oneof({ arbitrary: fc.constant("none"), weight: 12 }, {
    arbitrary: fc.constantFrom("suspend", "suspend", "overflow", "kill"),
    weight: 2,
  }),
  isSettled: fc.constantFrom(false, false, true),
  isSaved: fc.constantFrom(false, false, true),
});

Deno.test("whatever happens to the files or the watcher, its answer equals a full scan's", async () => {
  const faults = new Set();
  const limits = fc.constantFrom([], [], ["--max-watches", "9"]);

  await forAll(5, limits, fc.array(round, { minLength: 25, maxLength: 30 }), async (flags, rounds) => {
    using p = await projectToEdit();
    await p.sh("gil init");
    using store = storeAt(p.root);
    await using watchers = new AsyncDisposableStack();
    let watcher = watchers.use(await startWatch(p, flags));

    for (const { edits, fault, isSettled, isSaved } of rounds) {
      const { restarts } = await coverageOf(p.root);
      faults.add(fault);
      if (fault === "kill") await watcher.end("SIGKILL");
      else if (fault !== "none") await watcher.suspend();
      if (fault === "overflow") flood(p.root);

      for (const [kind, ...values] of edits) await ifPossible(() => ALL_EDITS[kind](p, ...values));
      if (isSettled) await untilCacheable();
      const { tree } = await scanFolder(p.root);
      if (fault !== "none") assert.equal((await currentTree(store)).tree, tree);

      if (fault === "kill") watcher = watchers.use(await startWatch(p, flags));
      else watcher.resume();
      await assertCurrent(p.root);
      if (fault !== "kill") assert.equal((await coverageOf(p.root)).restarts, restarts + Number(fault === "overflow"));
      if (isSaved) assert.equal(await withCurrentTree(store, ({ tree }) => store.objects.hasTree(tree) && tree), tree);
    }
    assertSound(p.root);
  });
  assert.deepEqual(faults, new Set(["none", "suspend", "overflow", "kill"]));
});

Deno.test("changes that race the watcher's own scans are not lost", async () => {
  using p = await projectToEdit();
  await p.sh("gil init");
  await using _watcher = await startWatch(p);
  const churn = `
    for n in {1..12}; do
      mkdir -p new/e; echo $n > new/e/$RANDOM; echo $n >> d/a; mv d old; mv f d; mv old f
      echo $n >> d/e/a; echo $n > temporary; mv temporary f/a; rm -r d/e; mv new/e d/e
    done`;

  for (let round = 0; round < 4; round++) {
    let isChurning = true;
    const churned = p.sh(churn).finally(() => (isChurning = false));
    while (isChurning) await talkTo(p.root, (watcher) => watcher.ask("tree")).then(() => sleep(2));
    await churned;
    await assertCurrent(p.root);
  }
});
