import assert from "node:assert/strict";
import { RIGHT } from "../../support/proofs.ts";
import { assertRun, judgeWriters, RUN_SHOPS, shopFiles, writing } from "../../support/run-proofs.ts";
import { sample } from "../../support/sampling.ts";
import { started } from "../../support/runs.ts";
import { journaled, Machine, NatsServer, supervisor } from "../../support/workers.ts";

const MANY = `import unittest


class Many(unittest.TestCase):
    pass


for number in range(50000):
    setattr(Many, f"test_{number}", lambda self: None)
`;

Deno.test("a run on workers gets the verdict that it would here", async (test) => {
  await using server = await NatsServer.start();
  using python = await supervisor(shopFiles(RUN_SHOPS.unittest));
  using node = await supervisor(shopFiles(RUN_SHOPS.node));
  await using machine = await Machine.called("far");
  await machine.serve(server, [python.key, node.key]);
  const [common, flags] = [{ workerKeys: [machine.key] }, ["--workers", server.url]];

  for (const [name, user] of sample(Object.entries({ unittest: python, node }), 1)) {
    await test.step(name, (test) => judgeWriters(test, user, RUN_SHOPS[name], common, flags));
  }

  await test.step("with 50,000 tests, which are named in a job and come back in a report", async () => {
    const kind = RUN_SHOPS.unittest;
    const files = { ...kind.shop.source(RIGHT), "tests/test_many.py": MANY };
    const run = await started(python, { ...writing("many", kind, files), ...common }, { flags });
    assertRun(run, "verified");
    assert.equal(run.proof.counts.passed, 50_003);
    const receipts = journaled(python, "process.settled").slice(-3);
    assert.deepEqual(
      receipts.map(({ reportTree, testReport }) => [typeof reportTree, testReport]),
      Array(3).fill(["string", undefined]),
    );
    assert.deepEqual([journaled(python, "worker.refused"), journaled(python, "result.cached")], [[], []]);
  });
});
