import assert from "node:assert/strict";
import { progressLog } from "../../../../porcelain/surfaces/cli/progress-log.ts";
import { until } from "../../../support/until.ts";

Deno.test("a log is told once of each step that lasts, and of none that is over at once", async () => {
  const said = [];
  const progress = progressLog((line) => said.push(line), 1);
  for (const step of ["Answering", "Reviewing"]) {
    progress.show("Reading");
    progress.show(step);
    await until(() => said.includes(step));
  }
  progress.clear();
  assert.deepEqual(said, ["Answering", "Reviewing"]);
});
