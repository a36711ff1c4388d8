import assert from "node:assert/strict";
import { DOCUMENTS, examplesIn, play, sampleAt, source } from "../support/manual.ts";
import { sample as sampleOf } from "../support/sampling.ts";

for (const file of sampleOf(DOCUMENTS, DOCUMENTS.length / 2)) {
  for (const { setup, entries } of examplesIn(source(file))) {
    Deno.test(`the example in ${file} prints what it shows`, async () => {
      assert.notDeepEqual(entries, []);
      using sample = await sampleAt(setup);
      for (const entry of entries) await play(sample, entry);
    });
  }
}

Deno.test("an example that ends in ... still fails when its command does", async () => {
  using sample = await sampleAt("files");
  await assert.rejects(play(sample, { command: "gil status", printed: "...\n" }), /exit 1/);
});
