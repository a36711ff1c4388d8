import assert from "node:assert/strict";
import { Trial } from "../../support/workers-trial.ts";

Deno.test("a graph outlives a killed worker, a lost connection, a restarted server and a killed supervisor", async () => {
  await using trial = await Trial.of({ count: 20, width: 4, ackWaitMs: 3000 });
  await trial.runWithFaults("faulty");
  assert.equal((await trial.assertSameAsLocal("faulty")).generation, 2);
});
