import assert from "node:assert/strict";
import * as gil from "../../../porcelain/mod.ts";
import { renderStory } from "../../../porcelain/view/story.ts";
import { makeMove } from "../../../porcelain/workflows/experiment/driver.ts";
import { CHECK, startedLibraryProject, TO_DEFINE } from "../../support/experiments.ts";
import { ANALYSIS, conclusion, DEFINE, HYPOTHESIS, next, startedProject, text, VERIFY } from "../../support/reports.ts";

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

Deno.test("the story tells every hypothesis of a Cycle, each with its lesson once", async () => {
  using p = await startedLibraryProject();
  await p.attempt({}, { hypothesis: "First" });
  await p.next({ ...ANALYSIS, ...HYPOTHESIS, interpretation: "Not the first", hypothesis: "Second" });
  await p.verify({});
  await p.next(conclusion("failure", { ...TO_DEFINE, lesson: "Not the second" }));
  await gil.revisit(p.root);
  await p.next({ ...HYPOTHESIS, hypothesis: "Third" });
  await p.verify({});
  await p.next(conclusion("success", { lesson: "It was the third" }));
  assert.deepEqual(renderStory(await gil.story(p.root)).match(/(Given up|Tried|Lesson): .*/g).slice(1), [
    "Given up: First | Lesson: Not the first",
    "Given up: Second | Lesson: Not the second",
    "Tried: Third",
    "Lesson: It was the third",
  ]);
});

Deno.test("a move reports an edit that was made while its check ran", async () => {
  using p = await startedLibraryProject();
  const progress = (activity) => activity.includes(CHECK) && p.edit({ late: "" });
  const moved = await makeMove({ ...p.place, progress }, { kind: "next", report: text({ ...DEFINE, check: CHECK }) });
  assert.deepEqual(moved.changes, [{ path: "late", change: "added" }]);
});
