import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import { BROKEN, CHECK, FIX, startedLibraryProject, WRONG_FIX } from "../../../support/experiments.ts";
import { ANALYSIS, conclusion, HYPOTHESIS } from "../../../support/reports.ts";

Deno.test("an amendment changes the checks only once it is approved", async () => {
  using p = await startedLibraryProject();
  await p.attempt(WRONG_FIX);
  const { stdout } = await p.run(["gil", "amend"], {
    stdin: "reason: Nine is right\ncheck: sh double.sh 3 | grep 9",
  });
  assert.match(stdout, /must pass:\n +sh double.sh 3 \| grep 9\n +They replace:\n +sh tests\/all.sh/);
  await p.refusal("awaiting-approval", () => p.succeed());
  await p.next({ approved: "yes" });
  assert.equal(await p.succeed(), "proven");
  await p.transcript(`
    $ gil story
    ...
      [fact] The terms were amended (approval relayed by the agent): [claim] Nine is right
    ...
  `);
});

Deno.test("a path to pin again must be in the project", async () => {
  using p = await startedLibraryProject();
  await p.attempt(WRONG_FIX);
  for (const path of ["/", "../tests"]) {
    const { stderr } = await p.run(["gil", "amend"], { stdin: `reason: It changed\nrepin: ${path}` });
    assert.match(stderr, /is not a path from the project's root/);
  }
});

Deno.test("approved mounts and variables reach the checks, and the newest value of a variable counts", async () => {
  using p = await startedLibraryProject({ ".gitignore": "data/\n", "data/rows": "blue\n" });
  await p.attempt({}, { check: 'grep -x "$COLOUR" data/rows' });
  await p.refuseSuccess();
  await p.approved({ amend: "It needs the data", mounts: "data", env: "COLOUR=blue" });
  await p.approved({ amend: "Another colour", env: "COLOUR=red" });
  await p.refuseSuccess();
  await p.approved({ amend: "The first colour", env: "COLOUR=blue" });
  assert.equal((await p.next(conclusion("success"))).cycle.verdict, "success");
});

Deno.test("the timeout of the acceptance checks can be amended during an Experiment", async () => {
  using p = await startedLibraryProject(BROKEN, { check: `sleep 0.1 && ${CHECK}`, timeout: "10ms" });
  await p.define({});
  await p.approved({ amend: "It is slow", timeout: "1m" });
  assert.equal((await p.verify(FIX)).checks.verdict, "passed");
});

Deno.test("an amendment that could change nothing, or show the store, is refused", async () => {
  using p = await startedLibraryProject();
  const amend = (fields) => () => p.next({ amend: "Because", ...fields });
  await p.refusal("bad-report", amend({}));
  await p.refusal("cannot-amend", amend({ timeout: "1m" }));
  await p.refusal("cannot-amend", amend({ repin: "tests" }));
  await p.refusal("bad-grant", amend({ mounts: ".gil" }));
  await p.refusal("bad-grant", amend({ mounts: "absent" }));
  await p.attempt(WRONG_FIX);
  await p.refusal("cannot-amend", amend({ repin: "tests/three.t" }));
  await p.refusal("not-found", amend({ repin: "tests/absent.t" }));
  await p.next({ ...ANALYSIS, ...HYPOTHESIS });
  await p.verify(FIX);
  await p.next(conclusion("success", { handoff_summary: undefined }));
  await p.refusal("out-of-order", amend({ check: "true" }));
  assert.equal((await gil.status(p.root)).waitingFor, null);
});
