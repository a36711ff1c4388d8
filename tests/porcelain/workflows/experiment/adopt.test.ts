import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import {
  BROKEN,
  FIX,
  GUTTED,
  Lab,
  NEW_TEST,
  startedLab,
  TO_DEFINE,
  UNNOTICED,
  WRONG_FIX,
} from "../../../support/experiments.ts";
import { conclusion, HANDOFF, HYPOTHESIS, INTERVIEW } from "../../../support/reports.ts";

const numbered = (changes = {}) => Array.from({ length: 12 }, (_, line) => `${changes[line] ?? line}\n`).join("");

Deno.test("changes outside Verify stop the protocol until they are adopted, with their commits", async () => {
  using lab = await startedLab();
  await lab.sh("git init -q && echo 1 > first && git add -A && git commit -qm first");
  const { message, hint } = await lab.refusal("dirty", () => lab.define());
  assert.match(message, /first/);
  assert.match(hint, /gil restore.*gil adopt/);
  await lab.gil(["adopt", "-m", "Committed"]);

  await lab.sh("echo 2 > second && git add -A && git commit -qm second");
  assert.equal((await lab.gil(["adopt", "-m", "Pulled"])).world, "clean");
  const [from, to] = (await lab.sh("git rev-parse HEAD~ HEAD")).split("\n").map((commit) => commit.slice(0, 12));
  assert.ok((await lab.sh("gil story")).includes(`adopted (commits ${from} to ${to}): [claim] Pulled`));
  await lab.refusal("cannot-adopt", () => gil.adopt(lab.root, "Again"));
});

Deno.test("inside Verify only the named paths are adopted, and only they survive a revisit", async () => {
  using lab = await startedLab();
  await lab.define();
  lab.edit({ ...WRONG_FIX, "docs/guide.md": "Mine" });
  await lab.refusal("cannot-adopt", () => gil.adopt(lab.root, "The person's"));
  await lab.refusal("not-found", () => gil.adopt(lab.root, "The person's", ["../elsewhere"]));
  const { changes } = await gil.adopt(lab.root, "The person's", ["docs"]);
  assert.deepEqual(changes, [{ path: "double.sh", change: "modified" }]);

  await lab.verify({});
  await lab.next(conclusion("failure", TO_DEFINE));
  assert.equal((await gil.revisit(lab.root)).world, "clean");
  assert.deepEqual([lab.read("docs/guide.md"), lab.read("double.sh")], ["Mine", BROKEN["double.sh"]]);
});

Deno.test("an adopted change is patched over the target of a revisit, and wins a conflict by name", async () => {
  using lab = await startedLab({ apart: numbered(), same: numbered(), gone: "old" });
  await lab.attempt({ apart: numbered({ 0: "agent" }), same: numbered({ 5: "agent" }), made: "agent" }, {});
  await lab.next(conclusion("failure"));
  lab.edit({ apart: numbered({ 0: "agent", 11: "person" }), same: numbered({ 5: "person" }), gone: null });
  await lab.refusal("dirty", () => gil.revisit(lab.root));
  await gil.adopt(lab.root, "Edited meanwhile");

  const { happened } = await gil.revisit(lab.root);
  assert.deepEqual([lab.read("apart"), lab.read("same")], [numbered({ 11: "person" }), numbered({ 5: "person" })]);
  assert.deepEqual([lab.has("gone"), lab.has("made")], [false, false]);
  assert.match(happened.join("\n"), /kept whole: same$/m);
});

Deno.test("adopting after Verify reruns the checks, and leaves the closed Step as it was", async () => {
  using lab = await startedLab();
  await lab.attempt(FIX);
  lab.edit(WRONG_FIX);
  assert.equal((await gil.adopt(lab.root, "Pulled")).checks.verdict, "failed");
  await lab.refuseSuccess();
  const [{ cycles: [{ steps }] }] = (await gil.story(lab.root, { ref: "C2/S3" })).chains;
  assert.equal(steps[0].checks.verdict, "passed");
});

Deno.test("adopting a pinned file waits for the person, and then moves its pin for good", async () => {
  using lab = await startedLab();
  await lab.define();
  lab.edit(GUTTED);
  assert.equal((await gil.adopt(lab.root, "Not mine", ["tests"])).waitingFor, "approval");
  assert.equal((await lab.next({ approved: "no" })).world, "dirty");

  lab.edit({ "tests/three.t": NEW_TEST });
  await gil.adopt(lab.root, "The person's", ["tests"]);
  assert.equal((await lab.next({ approved: "yes" })).world, "clean");
  await lab.verify(WRONG_FIX);
  await lab.next(conclusion("failure", TO_DEFINE));
  await gil.revisit(lab.root);
  await lab.next(HYPOTHESIS);
  const { checks } = await lab.verify(FIX);
  assert.deepEqual([lab.read("tests/three.t"), checks.changedPins], [NEW_TEST, []]);
});

Deno.test("a test that is adopted during an Experiment is pinned at once", async () => {
  using lab = await startedLab(UNNOTICED);
  await lab.define();
  lab.edit({ "tests/five.t": NEW_TEST });
  assert.equal((await gil.adopt(lab.root, "The person's", ["tests"])).waitingFor, null);
  await lab.verify({ "tests/five.t": null });
  await lab.refuseSuccess();
});

Deno.test("deleting a pinned test and adopting a gutted one as new does not move its pin", async () => {
  using lab = await startedLab();
  await lab.attempt({ "tests": null });
  lab.edit({ ...BROKEN, ...GUTTED });
  await gil.adopt(lab.root, "New tests");
  await lab.refuseSuccess();
});

Deno.test("nothing is adopted between a success and its Cycle's close, and the way round works", async () => {
  using lab = await startedLab();
  await lab.attempt(FIX);
  await lab.next(conclusion("success", { handoff_summary: undefined }));
  lab.edit({ late: "edit" });
  const { hint } = await lab.refusal("cannot-adopt", () => gil.adopt(lab.root, "Late"));
  assert.match(hint, /gil restore.*gil next.*gil undo/);

  await gil.restore(lab.root);
  await lab.next({ handoff_summary: "Done" });
  await gil.undo(lab.root);
  assert.equal((await gil.adopt(lab.root, "Late")).world, "clean");
  assert.equal(lab.read("late"), "edit");
});

Deno.test("a commit made during Verify is pointed out while it can be adopted, and again if a revisit undoes it", async () => {
  using lab = new Lab();
  lab.write({ README: "old", NOTES: "old" });
  await lab.sh("git init -q && git add -A && git commit -qm Begin");
  await gil.start(lab.root, { unattended: true });
  await lab.approved(INTERVIEW);
  await lab.next(HANDOFF);
  await lab.define({});
  lab.edit({ README: "new", attempt: "" });
  assert.equal((await gil.status(lab.root)).committedInVerify, false);
  await lab.sh("git commit -qm Theirs README");
  assert.match(await lab.sh("gil context"), /HEAD has moved during this Verify.*gil adopt/);
  assert.equal((await gil.adopt(lab.root, "Theirs", ["README"])).committedInVerify, false);

  await lab.sh("echo new > NOTES && git commit -qm Unnoticed NOTES");
  await lab.verify({});
  await lab.next(conclusion("failure"));
  const [, command] = /may now be undone in: NOTES, attempt\. .*: (gil undo .*) PATH/.exec(await lab.sh("gil revisit"));
  await lab.sh(`${command} NOTES`);
  assert.equal(await lab.sh("git status --short"), "");
});

Deno.test("a baseline's files that have only come to be ignored need no adopting", async () => {
  using lab = await startedLab({ ...BROKEN, ".idea/x": "one" });
  await lab.sh("git init -q; echo .idea >> .git/info/exclude; echo two > .idea/x");
  await lab.refusal("dirty", () => lab.define());
  await lab.sh("printf one > .idea/x");
  assert.equal((await lab.define()).world, "clean");
});
