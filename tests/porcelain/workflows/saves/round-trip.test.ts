import assert from "node:assert/strict";
import { join } from "node:path";
import { checkoutTree } from "../../../../plumbing/restore/checkout.ts";
import * as gil from "../../../../porcelain/mod.ts";
import { project } from "../../../support/project.ts";
import { forAll } from "../../../support/sampling.ts";
import { assertSound, storeAt } from "../../../support/store.ts";
import { contentsOf, randomTrees, replaceContents } from "../../../support/trees.ts";

const trees = randomTrees({
  fileModes: [0o644, 0o755, 0o600, 0o444, 0o4711],
  folderModes: [0o755, 0o700, 0o555, 0o1777],
  nearTargets: ["a", "b/", "./a//b"],
});

Deno.test("any tree comes back from any other, and going back can be undone", () =>
  forAll(40, trees, trees, async (first, second) => {
    using p = project();
    replaceContents(p.root, first);
    const original = contentsOf(p.root);
    const { tree } = await gil.save(p.root);
    replaceContents(p.root, second);
    const edited = contentsOf(p.root);

    const { save } = await gil.undo(p.root, { save: "save:1" });
    assert.deepEqual(contentsOf(p.root), original);
    assert.equal((await gil.save(p.root)).tree, tree);
    await gil.undo(p.root, { save: save ?? "save:1" });
    assert.deepEqual(contentsOf(p.root), edited);
    assertSound(p.root);
  }));

Deno.test("undoing one path brings back that path and changes no other", () =>
  forAll(25, trees, trees, async (first, second) => {
    using p = project();
    replaceContents(p.root, first);
    const original = contentsOf(p.root);
    await gil.save(p.root);
    replaceContents(p.root, second);
    const edited = contentsOf(p.root);
    const chosen = Object.keys({ ...edited, ...original }).sort().at(-1);
    if (chosen === undefined) return;

    await gil.undo(p.root, { save: "1", paths: [chosen] });
    const now = contentsOf(p.root);
    for (const path of Object.keys({ ...original, ...edited, ...now })) {
      const isAbove = chosen.startsWith(`${path}/`) && chosen in original && !edited[path]?.startsWith("folder");
      const isChosen = path === chosen || path.startsWith(`${chosen}/`);
      assert.equal(now[path], (isChosen || isAbove ? original : edited)[path], path);
    }
  }));

Deno.test("a checkout of any tree equals the folder that it was taken from", () =>
  forAll(20, trees, async (entries) => {
    using p = project();
    replaceContents(p.root, entries);
    const { tree } = await gil.save(p.root);
    const copy = join(p.outside, "copy");
    Deno.mkdirSync(copy);
    using store = storeAt(p.root);
    checkoutTree(store.objects, tree, copy);
    assert.deepEqual(contentsOf(copy), contentsOf(p.root));
  }));
