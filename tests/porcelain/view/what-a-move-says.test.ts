import assert from "node:assert/strict";
import { conclusion, DEFINE, next, startedProject, text, VERIFY } from "../../support/reports.ts";

Deno.test("an Experiment with no check says so, and a late check is pointed to amend", async () => {
  using project = await startedProject();
  assert.match((await next(project, DEFINE)).happened.join("\n"), /It has no check.*gil amend/);
  assert.match((await project.refused(["next"], text({ ...VERIFY, check: "true" }))).message, /use gil amend/);
});

Deno.test("a repeated line does not crowd the cause out of a failing check's output", async () => {
  using project = await startedProject();
  const { checks } = await next(project, {
    ...DEFINE,
    check: "echo the cause; yes again | head -900; echo end; false",
  });
  assert.equal(checks.checks[0].output, "the cause\nagain\n(and 899 more times)\nend");
});

Deno.test("after a revisit the advice is to try another way, and the story tells what was tried", async () => {
  using project = await startedProject();
  for (const report of [DEFINE, VERIFY, conclusion("failure")]) await next(project, report);
  assert.match((await project.gil(["revisit"])).advice, /^The files are back as cycle:C1 left them/);
  assert.ok((await project.sh("gil story")).includes(`Tried: ${DEFINE.hypothesis}`));
});
