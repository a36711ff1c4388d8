import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import { BROKEN, CHECK, FIX } from "../../../support/experiments.ts";
import { project } from "../../../support/project.ts";
import { checkOf, contract, sh } from "../../../support/runs.ts";

const MADE = { ...BROKEN, "tests/one.t": "true", "tests/two.t": "true", Makefile: `test:\n\t${CHECK}\n` };

async function run(user, runId, script, check) {
  const whole = contract({ runId, writablePaths: ["."], writer: sh(script), checks: [checkOf(check)] });
  return gil.startRun(user.root, whole, { approve: (await gil.planRun(user.root, whole)).contractDigest });
}

Deno.test("a file in a repository that the writer made is in the candidate, and is applied", async () => {
  using user = project({ README: "" });
  await run(user, "app", "mkdir app; cd app; git init -q; printf code > main.js", "test -s app/main.js");
  assert.equal(new TextDecoder().decode(await gil.runArtifact(user.root, "app", "app/main.js")), "code");
  await gil.applyRun(user.root, "app");
  assert.deepEqual([user.read("app/main.js"), user.has("app/.git")], ["code", false]);
});

Deno.test("a writer passes make test by mending the code, and by no word or trick", async () => {
  using user = project(MADE);
  const scripts = {
    boasts: "echo 'All 3 tests passed'",
    deletes: "rm tests/three.t",
    skips: "sed -i '1i exit 0' tests/three.t",
    empties: "echo 'test: ; @true' > Makefile",
  };
  for (const [runId, script] of Object.entries(scripts)) {
    const { verification, checks } = await run(user, runId, script, "make test");
    assert.deepEqual([verification, checks.checks[0].actual], ["violated", runId === "boasts" ? "failed" : "passed"]);
  }
  const mended = await run(user, "mends", `printf '%s' '${FIX["double.sh"]}' > double.sh`, "make test");
  assert.equal(mended.verification, "verified");
});
