import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import * as gil from "../../../porcelain/mod.ts";
import { project } from "../../support/project.ts";
import { assertSound, idOf, sql, traced, untilCacheable } from "../../support/store.ts";
import { contentsOf } from "../../support/trees.ts";

const spoil = (p, id) => sql(p, "UPDATE objects SET start = start + 1 WHERE id = unhex(?)", id);

/** Only save:2 has `d/b`. The stat cache vouches for every file. */
async function twoSaves() {
  const p = project({ a: "one" });
  await gil.save(p.root);
  p.write({ "d/b": "two", "d/c": "three" });
  await untilCacheable();
  return Object.assign(p, { tree: (await gil.save(p.root)).tree });
}

Deno.test("fsck says which paths of which saves are lost, and what is left can be had", async () => {
  using p = await twoSaves();
  spoil(p, idOf("two"));
  await p.transcript(`
    $ gil fsck
    object ${idOf("two")}\tobject ${idOf("two")} does not match its id.
    intact save:1\t...
    lost save:2\td/b
    gil: The store is damaged: 1 problem. Saves and snapshots that are intact: 1 of 2.
    ...
    [exit 3]
    $ gil checkout-tree save:2 ../out --salvage
    damaged\td/b
    [exit 1]
    $ cat ../out/a ../out/d/*
    onethree
  `);
});

const LARGE = randomBytes(1.5 * 2 ** 20);
const DAMAGE = {
  "every block": (p) => sql(p, "UPDATE blocks SET data = x'00'"),
  "every row": (p) => sql(p, "DELETE FROM objects"),
  "a list of chunks": (p) => sql(p, "UPDATE objects SET chunks = substr(chunks, 33) WHERE chunks NOTNULL"),
  "a size": (p) => sql(p, "UPDATE objects SET size = size + 1"),
  "a place": (p) => sql(p, "UPDATE objects SET block = 999 WHERE block NOTNULL"),
};

for (const [what, harm] of Object.entries(DAMAGE)) {
  Deno.test(`after fsck, a save of unchanged files heals ${what}`, async () => {
    using p = project({ "d/a": "one", large: LARGE });
    await untilCacheable();
    await gil.save(p.root);
    harm(p);
    assert.equal((await p.run(["gil", "fsck"])).code, 3);
    await gil.save(p.root);
    assertSound(p.root);
  });
}

Deno.test("the same bytes heal an object when they are saved under any name, or given to write-object", async () => {
  using p = await twoSaves();
  [idOf("two"), idOf("three")].forEach((id) => spoil(p, id));
  await p.sh("rm -r d; printf two > elsewhere; gil save; printf three | gil write-object --stdin");
  assertSound(p.root);
});

Deno.test("damage to the present files' own tree does not stop a return to another save", async () => {
  using p = await twoSaves();
  const files = contentsOf(p.root);
  spoil(p, p.tree);
  assert.equal((await gil.saves(p.root)).saves.length, 2);
  await gil.undo(p.root, { save: "save:1" });
  assert.equal(p.has("d"), false);
  await gil.undo(p.root);
  assert.deepEqual(contentsOf(p.root), files);
});

Deno.test("a damaged plan stops nothing, whether its restore ended or not", async () => {
  using p = await twoSaves();
  const files = contentsOf(p.root);
  const spoilPlan = async () => spoil(p, (await p.events("--type restore.planned")).at(-1).data.plan);
  await gil.undo(p.root);
  await spoilPlan();
  await gil.undo(p.root);
  assert.deepEqual(contentsOf(p.root), files);

  await traced(p, ["-e", "inject=renameat2:signal=KILL:when=2"], ["undo"]);
  await spoilPlan();
  assert.match(await p.sh("gil undo save:2 2>&1"), /could not be rolled back/);
  assert.deepEqual(contentsOf(p.root), files);
});

const WRONG_STATE = {
  "the count of saves": "UPDATE state SET value = '1' WHERE key = 'saves'",
  "a save's tree": "UPDATE state SET value = replace(value, 'tree', 'tred') WHERE key = 'save:2'",
};

for (const [what, statement] of Object.entries(WRONG_STATE)) {
  Deno.test(`damage to ${what} in the cached state is refused, and fsck --repair mends it`, async () => {
    using p = await twoSaves();
    sql(p, statement);
    p.write({ a: "edited" });
    await assert.rejects(gil.save(p.root), { code: "integrity" });
    assert.match(await p.sh("gil fsck --repair && gil save"), /^ok.*\nSaved save:3/);
  });
}

Deno.test("fsck --repair does not hide that the journal has lost its end", async () => {
  using p = await twoSaves();
  sql(p, "DELETE FROM events WHERE seq = 2");
  for (const flags of [["--repair"], []]) assert.equal((await p.run(["gil", "fsck", ...flags])).code, 3);
});
