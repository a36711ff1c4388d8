import assert from "node:assert/strict";
import { project } from "../../../support/project.ts";
import { committed, namesOf, proofIn, RIGHT, WRONG } from "../../../support/proofs.ts";
import {
  assertRun,
  bentTests,
  checkedTrees,
  judgeWriters,
  RUN_SHOPS,
  shopFiles,
  writing,
} from "../../../support/run-proofs.ts";
import { gilRun, sh, started } from "../../../support/runs.ts";
import { sample } from "../../../support/sampling.ts";
import { journaled } from "../../../support/workers.ts";

const PYTHON = RUN_SHOPS.unittest;
const { source } = PYTHON.shop;

for (const [name, kind] of sample(Object.entries(RUN_SHOPS), 1)) {
  Deno.test(`a run that is checked by ${name}`, async (test) => {
    using user = project(shopFiles(kind));
    await judgeWriters(test, user, kind);
  });
}

Deno.test("a test that broke is named, with its own message", async () => {
  using user = project(shopFiles(PYTHON));
  const { proof, failure } = await started(user, writing("breaks", PYTHON, source(RIGHT, "n * 3")));
  assert.deepEqual([proof.verdict, namesOf(proof.broken)], ["broken", ["tax"]]);
  assert.match(failure, /The test \S+tax broke \(.*False is not true/);
});

Deno.test("inspect and the evidence give the message of a test that still fails", async () => {
  using user = project(shopFiles(PYTHON));
  const run = await started(user, writing("wrong", PYTHON, source("n * 11")));
  assert.match(run.failure, /failed \(exit 1\)\. The test \S+ fails \(.*False is not true/);
  assert.match(
    await user.sh("gil run inspect wrong"),
    /Tests\n.*1 passed, 2 failed.*\n +fails \S+test_five\n[^]*not true/,
  );

  const { proof, verdict } = JSON.parse(atob((await gilRun(user, ["evidence", "wrong"])).payload)).predicate;
  assert.deepEqual([verdict, proof.failures], ["failed", run.proof.failures]);
  assert.deepEqual(proof.receipts.map(({ tree }) => tree), [run.baseDigest]);
  await user.sh("gil run evidence wrong > ../evidence.json; gil key > ../key.pem");
  const { stderr } = await user.run(sh("gil verify-evidence ../evidence.json --key ../key.pem"));
  assert.match(stderr, /genuine, and says that a check failed/);
});

Deno.test("a run shares no result, acceptance or last proof with gil prove", async () => {
  using user = await committed(shopFiles(PYTHON));
  const bent = bentTests(PYTHON);
  user.write(bent);
  const { tree } = await proofIn(user);
  await user.onTerminal("gil approve");
  assert.equal((await proofIn(user)).accepted.length > 0, true);
  await user.sh("git checkout -q .");
  const shared = () => ["proof.made", "result.cached"].map((type) => journaled(user, type).length);
  const before = shared();

  const run = await started(user, writing("bends", PYTHON, bent));
  assertRun(run, "violated", "tests-changed");
  assert.deepEqual((await checkedTrees(user, "bends")).slice(0, 2), [tree, run.baseDigest]);
  assert.match(await user.sh("gil run inspect bends"), /doubt tests-changed[^]*Only the doubts stand in the way/);
  assertRun(await started(user, { ...writing("freed", PYTHON, bent), unprotect: ["tests/"] }), "verified");
  assert.deepEqual(shared(), before);
});

Deno.test("a writer cannot choose how its checks are judged", async (test) => {
  using user = project({
    ...shopFiles(PYTHON),
    "direct.py": "import shop\nimport unittest\n\nunittest.main('tests.test_price')\n",
    "go.sh": "python3 -m unittest\n",
    "plain.sh": '[ "$(python3 -c "import shop; print(shop.price(2))")" = "$(cat tests/answer)" ]\n',
    "tests/answer": "20",
  });
  const run = (runId, argv, files) => started(user, writing(runId, { argv }, files));

  await test.step("by exiting before the runner starts", async () => {
    assertRun(
      await run("early", ["python3", "direct.py"], source(WRONG, undefined, PYTHON.exits)),
      "violated",
      "tests-lost",
    );
  });

  await test.step("by emptying the wrapper script", async () => {
    const { failure } = await run("wrapper", ["sh", "go.sh"], { "go.sh": "true\n" });
    assert.match(failure, /once the pinned files were put back/);
  });

  await test.step("by starting a runner inside a plain check", async () => {
    const starts = "import os\nos.system('python3 -m unittest os 2>/dev/null')\n";
    const { failure, proof } = await run("starts", ["sh", "plain.sh"], {
      ...source(WRONG, undefined, starts),
      "tests/answer": "19",
    });
    assert.notEqual(proof, null);
    assert.match(failure, /once the pinned files were put back/);
  });

  await test.step("by spoiling gil.toml", async () => {
    assertRun(await run("config", PYTHON.argv, { ...source(RIGHT), "gil.toml": "[" }), "violated", "checks-changed");
  });

  await test.step("and a plain check runs once, with no proof", async () => {
    const plain = await run("plain", ["sh", "plain.sh"], source(RIGHT));
    assert.deepEqual([plain.verification, plain.proof], ["verified", null]);
    assert.deepEqual(await checkedTrees(user, "plain"), [plain.candidateDigest]);
  });
});

Deno.test("a base that hangs is ended, and a comparison that the deadline cuts short verifies nothing", async () => {
  const hanging = { ...shopFiles(PYTHON), ...source(WRONG, undefined, "import time\ntime.sleep(600)\n") };
  using user = project({ ...hanging, "gil.toml": 'timeout = "1s"' });
  assertRun(await started(user, writing("mends", PYTHON, source(RIGHT))), "verified");

  user.write({ "gil.toml": 'timeout = "1h"' });
  const late = await started(user, { ...writing("late", PYTHON, source(RIGHT)), budget: { verifyMs: 6000 } });
  assertRun(late, "violated");
  assert.match(late.failure, /budget\.verifyMs ran out/);
});
