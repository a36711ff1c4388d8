import assert from "node:assert/strict";
import { BROKEN, FIX, GUTTED } from "../../support/experiments.ts";
import { project } from "../../support/project.ts";

const TESTS = { argv: ["sh", "tests/all.sh"] };

async function runChecks(folder, checks, ...flags) {
  const tree = await folder.sh("gil write-tree");
  const stdin = checks.map((check) => JSON.stringify(check)).join("\n");
  const { code, stdout } = await folder.run(["gil", "run-checks", "--tree", tree, ...flags], { stdin });
  const receipts = stdout.split("\n").filter(Boolean).map((line) => JSON.parse(line));
  return { code, summary: receipts.pop(), receipts };
}

Deno.test("write-tree and run-checks reproduce gil check", async () => {
  using folder = project(BROKEN);
  const essence = ({ id: _, startedAt: _from, endedAt: _to, durationMs: _time, ...rest }) => rest;
  for (const [files, status] of [[{}, 1], [FIX, 0]]) {
    folder.write(files);
    const checked = await folder.run(["gil", "check", "--", ...TESTS.argv]);
    const { data: receipt } = (await folder.events("--type process.settled")).at(-1);
    const { code, receipts } = await runChecks(folder, [TESTS]);
    assert.deepEqual([checked.code, code], [status, status]);
    assert.deepEqual(receipts.map(essence), [essence(receipt)]);
  }
});

Deno.test("with pins, the receipts name both trees and both must pass", async () => {
  using folder = project(BROKEN);
  const pins = (await folder.sh("gil init > /dev/null && gil write-tree")).trim();
  folder.write(GUTTED);
  const { code, summary, receipts } = await runChecks(folder, [TESTS], "--pins", pins);
  assert.deepEqual([code, summary.verdict, summary.changedPins], [1, "failed", ["tests/three.t"]]);
  assert.deepEqual(receipts.map(({ tree, exitCode }) => [tree, exitCode]), [[summary.tree, 0], [pins, 1]]);
});

Deno.test("expected output must match exactly, and no check sees what another wrote", async () => {
  using folder = project();
  await folder.sh("gil init");
  const { code, summary } = await runChecks(folder, [
    { argv: ["sh", "-c", "touch made; echo hello"], stdout: "hello\n" },
    { argv: ["echo", "hello"], stdout: "hello" },
    { argv: ["test", "!", "-e", "made"] },
  ]);
  assert.deepEqual([code, summary.checks.map(({ passed }) => passed)], [1, [true, false, true]]);

  for (const checks of [[], [{ argv: [] }], [TESTS, { ...TESTS, stdot: "" }]]) {
    assert.deepEqual(await runChecks(folder, checks), { code: 1, summary: undefined, receipts: [] });
  }
});
