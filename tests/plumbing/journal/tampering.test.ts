import assert from "node:assert/strict";
import { hashOf } from "../../../plumbing/journal/read.ts";
import { auditStore } from "../../../plumbing/maintenance/audit.ts";
import * as gil from "../../../porcelain/mod.ts";
import { STREAMS } from "../../../porcelain/workflows/streams.ts";
import { project } from "../../support/project.ts";
import { assertSound, sql, storeAt } from "../../support/store.ts";

async function threeSaves() {
  const p = project();
  for (const a of ["1", "2", "3"]) {
    p.write({ a });
    await gil.save(p.root);
  }
  return p;
}

function problemsIn(p) {
  using store = storeAt(p.root);
  return auditStore(store, STREAMS).problems.map(({ kind, name, detail }) => `${kind} ${name}: ${detail}`).join("\n");
}

const TAMPERING = [
  ...["hash", "prev", "at", "stream", "type", "class", "source", "objects", "data"].map((column) => {
    return [`UPDATE events SET ${column} = '[]' WHERE seq = 2`, /event 2 does not match its hash/];
  }),
  ["UPDATE events SET data = '{' WHERE seq = 2", /event 2 does not match its hash/],
  ["DELETE FROM events WHERE seq = 1", /event 2: it does not follow from event 0/],
  ["DELETE FROM events WHERE seq = 2", /event 3: it does not follow from event 1/],
  ["DELETE FROM events WHERE seq = 3", /event 3 is missing/],
  ["UPDATE state SET value = '2' WHERE key = 'saves'", /projection worktree: "saves" differs/],
  ["UPDATE state SET value = '{' WHERE key = 'save:1'", /projection worktree: .*"save:1" is not JSON/],
  ["DELETE FROM state WHERE key = 'ref/save:2'", /"ref\/save:2" differs/],
  ["INSERT INTO state VALUES ('worktree', 'ref/save:9', '1')", /"ref\/save:9" differs/],
];

for (const [statement, expected] of TAMPERING) {
  Deno.test(`the audit finds: ${statement}`, async () => {
    using p = await threeSaves();
    sql(p, statement);
    assert.match(problemsIn(p), expected);
  });
}

Deno.test("an event rewritten with a fresh hash breaks the chain, and cannot change its class", async () => {
  using p = await threeSaves();
  const forged = { ...sql(p, "SELECT * FROM events WHERE seq = 2")[0], class: "claim" };
  sql(p, "UPDATE events SET class = 'claim', hash = ? WHERE seq = 2", hashOf(forged));
  assert.match(problemsIn(p), /event 2: save.made is not a known claim.\nevent 3: it does not follow/);
});

Deno.test("nothing is appended to a journal whose end was altered or cut off", async () => {
  for (const statement of ["UPDATE events SET at = '' WHERE seq = 3", "DELETE FROM events WHERE seq = 3"]) {
    using p = await threeSaves();
    sql(p, statement);
    p.write({ a: "4" });
    await assert.rejects(gil.save(p.root), { code: "integrity" });
    await assert.rejects(gil.undo(p.root), { code: "integrity" });
    assert.equal(p.read("a"), "4");
  }
});

Deno.test("a lost or outdated projection is replayed, and cached again by the next write", async () => {
  for (const statement of ["DELETE FROM projections", "UPDATE projections SET version = 0"]) {
    using p = await threeSaves();
    const before = await gil.saves(p.root);
    sql(p, statement);
    sql(p, "DELETE FROM state");
    assert.deepEqual(await gil.saves(p.root), before);
    await gil.undo(p.root, { save: "save:1" });
    assert.equal(sql(p, "SELECT value FROM state WHERE key = 'saves'")[0].value, "3");
    assertSound(p.root);
  }
});
