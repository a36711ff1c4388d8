import assert from "node:assert/strict";
import { Rig, WRITERS } from "../../../support/faults.ts";

Deno.test("a process whose identity cannot be synced is never let through, and the run can be finished", async () => {
  using rig = new Rig(WRITERS["command-dag"]);
  const launched = rig.launch(await rig.startWords(), { syncFails: true });
  const { code, stderr } = await launched.ended;
  assert.deepEqual([code, JSON.parse(stderr).error.code], [3, "disk"]);
  assert.ok(!launched.lines().some((line) => line.startsWith("released")));
  await rig.untilNoProcess();

  const { execution, command } = await rig.state("inspect", "r");
  assert.equal(execution, "paused");
  rig.assertVerified(await rig.follow(command));
});
