import assert from "node:assert/strict";
import { project } from "../../support/project.ts";
import { DEFINE, next, startedProject } from "../../support/reports.ts";

Deno.test("a project can choose the copying workspace for its Experiments, and go back", async () => {
  using here = await startedProject({ "data/a.txt": "a" });
  await here.sh("gil init --workspace copy");
  const { checks } = await next(here, { ...DEFINE, check: `python3 -c 'import os; os.rename("data", "moved")'` });
  assert.deepEqual([checks.sandbox, checks.verdict], ["copy", "passed"]);

  using fresh = project();
  await here.sh("gil init --workspace auto");
  const [usual, now] = [await fresh.gil(["check", "--", "true"]), await here.gil(["check", "--", "true"])];
  assert.equal(now.sandbox, usual.sandbox);
});

Deno.test("Go is told to run its tests whenever it is shown a build cache", async () => {
  using here = project({ "../home/bin/go": "", "../home/.cache/go-build/README": "" });
  const env = { PATH: `${here.home}/bin:${here.env.PATH}` };
  assert.match(await here.sh("gil check -- sh -c 'cat ~/.config/go/env'", { env }), /^GOFLAGS=-count=1$/m);
});
