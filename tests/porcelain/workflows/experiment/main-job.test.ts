import assert from "node:assert/strict";
import { BROKEN, CHECK, FIX, GUTTED, TO_DEFINE, WRONG_FIX } from "../../../support/experiments.ts";
import { conclusion, DEFINE, HYPOTHESIS, next, startedProject, text, VERIFY } from "../../../support/reports.ts";

Deno.test("a wrong fix and a gutted test are refused and rolled back, and the right fix is proven", async () => {
  using project = await startedProject(BROKEN, { ordinary: true });

  await next(project, { ...DEFINE, check: CHECK, hypothesis: "It should triple" });
  project.write({ ...WRONG_FIX, "scratch/notes.txt": "left over" });
  const verified = await project.run(["gil", "next"], { stdin: text(VERIFY) });
  assert.match(verified.stdout, /FAIL sh tests\/all.sh: failed \(exit 1\)\n +\| 3 did not give 6/);
  const wrong = await project.refused(["next"], text(conclusion("success")));
  assert.deepEqual([wrong.code, wrong.status], ["checks-unmet", 1]);
  await next(project, conclusion("failure", { lesson: "Tripling overshoots" }));
  await project.gil(["revisit"]);
  assert.equal(project.read("double.sh"), BROKEN["double.sh"]);
  assert.equal(project.has("scratch"), false);

  const second = await next(project, { ...DEFINE, check: CHECK, hypothesis: "The test is too strict" });
  assert.deepEqual([second.cycle.parent, second.cycle.revisitFrom], ["cycle:C1", "cycle:C2"]);
  project.write(GUTTED);
  await next(project, VERIFY);
  const gutted = await project.refused(["next"], text(conclusion("success")));
  assert.match(gutted.message, /tests-changed: .*tests\/three\.t/);
  await next(project, conclusion("failure", { ...TO_DEFINE, lesson: "The test is right" }));
  await project.gil(["revisit"]);
  assert.equal(project.read("tests/three.t"), BROKEN["tests/three.t"]);
  await project.transcript(`
    $ gil context
    ...
    [fact] FAIL sh tests/all.sh: failed (exit 1) (on snapshot:A1)
    ...
    # Failed approaches
    step:C2/S2 [claim] Tried: It should triple | Lesson: Tripling overshoots
      [fact] FAIL sh tests/all.sh: failed (exit 1)
    step:C3/S2 [claim] Tried: The test is too strict | Lesson: The test is right
    ...
  `);

  await next(project, HYPOTHESIS);
  project.write(FIX);
  await next(project, VERIFY);
  const { cycle, world } = await next(project, conclusion("success"));
  assert.deepEqual([cycle.status, cycle.verdict, cycle.assurance, world], ["closed", "success", "proven", "clean"]);
  const [{ cycles: [{ steps }] }] = (await project.gil(["story", "cycle:C3"])).chains;
  assert.deepEqual([steps[5].kind, steps[5].parent, steps[5].revisitFrom], ["hypothesis", "step:C3/S1", "step:C3/S5"]);
  await project.sh("gil fsck");
});
