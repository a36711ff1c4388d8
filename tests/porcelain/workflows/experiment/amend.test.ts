import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import { BROKEN, CHECK, FIX, startedLab, WRONG_FIX } from "../../../support/experiments.ts";
import { ANALYSIS, conclusion, HYPOTHESIS } from "../../../support/reports.ts";

Deno.test("an amendment changes the checks only once it is approved", async () => {
  using lab = await startedLab();
  await lab.attempt(WRONG_FIX);
  const { stdout } = await lab.run(["gil", "amend"], {
    stdin: "reason: Nine is right\ncheck: sh double.sh 3 | grep 9",
  });
  assert.match(stdout, /must pass:\n +sh double.sh 3 \| grep 9\n +They replace:\n +sh tests\/all.sh/);
  await lab.refusal("awaiting-approval", () => lab.succeed());
  await lab.next({ approved: "yes" });
  assert.equal(await lab.succeed(), "proven");
  await lab.transcript(`
    $ gil story
    ...
      [fact] The terms were amended (approval relayed by the agent): [claim] Nine is right
    ...
  `);
});

Deno.test("a path to pin again must be in the project", async () => {
  using lab = await startedLab();
  await lab.attempt(WRONG_FIX);
  for (const path of ["/", "../tests"]) {
    const { stderr } = await lab.run(["gil", "amend"], { stdin: `reason: It changed\nrepin: ${path}` });
    assert.match(stderr, /is not a path from the project's root/);
  }
});

Deno.test("approved mounts and variables reach the checks, and the newest value of a variable counts", async () => {
  using lab = await startedLab({ ".gitignore": "data/\n", "data/rows": "blue\n" });
  await lab.attempt({}, { check: 'grep -x "$COLOUR" data/rows' });
  await lab.refuseSuccess();
  await lab.approved({ amend: "It needs the data", mounts: "data", env: "COLOUR=blue" });
  await lab.approved({ amend: "Another colour", env: "COLOUR=red" });
  await lab.refuseSuccess();
  await lab.approved({ amend: "The first colour", env: "COLOUR=blue" });
  assert.equal(await lab.succeed(), "guarded");
});

Deno.test("the timeout of the acceptance checks can be amended during an Experiment", async () => {
  using lab = await startedLab(BROKEN, { check: `sleep 0.1 && ${CHECK}`, timeout: "10ms" });
  await lab.define({});
  await lab.approved({ amend: "It is slow", timeout: "1m" });
  assert.equal((await lab.verify(FIX)).checks.verdict, "passed");
});

Deno.test("an amendment that could change nothing, or show the store, is refused", async () => {
  using lab = await startedLab();
  const amend = (fields) => () => lab.next({ amend: "Because", ...fields });
  await lab.refusal("bad-report", amend({}));
  await lab.refusal("cannot-amend", amend({ timeout: "1m" }));
  await lab.refusal("cannot-amend", amend({ repin: "tests" }));
  await lab.refusal("bad-grant", amend({ mounts: ".gil" }));
  await lab.refusal("bad-grant", amend({ mounts: "absent" }));
  await lab.attempt(WRONG_FIX);
  await lab.refusal("cannot-amend", amend({ repin: "tests/three.t" }));
  await lab.refusal("not-found", amend({ repin: "tests/absent.t" }));
  await lab.next({ ...ANALYSIS, ...HYPOTHESIS });
  await lab.verify(FIX);
  await lab.next(conclusion("success", { handoff_summary: undefined }));
  await lab.refusal("out-of-order", amend({ check: "true" }));
  assert.equal((await gil.status(lab.root)).waitingFor, null);
});
