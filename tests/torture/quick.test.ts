/** A sample of what `deno task torture` does in full. */
import assert from "node:assert/strict";
import { torture } from "./launch.ts";

Deno.test("each command survives a halt, an I/O error or a full disk at a sample of its writes", async () => {
  const { faults } = await torture("sweep", "all", 17);
  assert.ok(faults > 100);
});

Deno.test("the recovery from a halted revisit survives the same", async () => {
  assert.ok((await torture("recovery", "revisit", 211)).faults > 20);
});

Deno.test("random edits, commands and faults lose nothing", async () => {
  assert.ok((await torture("sequences", 1, 30)).faults > 10);
});

Deno.test("commands that are killed at random lose nothing", async () => {
  assert.ok((await torture("kills", 1, 1)).kills > 0);
});

Deno.test("commands that run at once, while files are added, lose nothing", async () => {
  assert.equal((await torture("crowds", 1, 1)).crowds, 2);
});

Deno.test("mangled input is read rightly or refused, by each parser", async () => {
  const counts = await torture("fuzz", 1, 20);
  assert.deepEqual(Object.keys(counts), ["report", "contract", "tree", "block", "index", "cache", "database"]);
});
