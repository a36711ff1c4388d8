import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import { readMonitor } from "../../../../porcelain/surfaces/monitor/read.ts";
import { renderText } from "../../../../porcelain/surfaces/monitor/text.ts";
import { ENGLISH } from "../../../../porcelain/surfaces/monitor/words/english.ts";
import { KOREAN } from "../../../../porcelain/surfaces/monitor/words/korean.ts";
import { ALL_FOLDED, ALL_UNFOLDED } from "../../../../porcelain/view/monitor.ts";
import {
  BROKEN,
  CHECK,
  FIX,
  GUTTED,
  Lab,
  startedLab,
  TO_DEFINE,
  UNNOTICED,
  WRONG_FIX,
} from "../../../support/experiments.ts";
import { approveAsPerson } from "../../../support/monitor.ts";
import { ANALYSIS, conclusion, DEFINE, HANDOFF, HYPOTHESIS, INTERVIEW } from "../../../support/reports.ts";

/** Asserts the phase, the next action and each check's state. Whatever they are, the text must fit a screen. */
async function assertAt(lab, expected) {
  const view = await readMonitor(lab.place, ALL_UNFOLDED);
  assert.equal([view.now.phase, view.next.action, ...view.now.checks.map(({ state }) => state)].join(" "), expected);
  for (const words of [ENGLISH, KOREAN]) {
    const text = renderText(view, words);
    assert.ok(text.split("\n").length <= 24 && !/undefined|null/.test(text), text);
  }
  return view;
}

Deno.test("the overview follows a Chain from its first save to its successor", async () => {
  using lab = new Lab();
  lab.write(BROKEN);
  await gil.save(lab.root);
  await assertAt(lab, "unstarted begin");
  await gil.start(lab.root);
  await assertAt(lab, "interview ask");
  const { statement, ...talk } = INTERVIEW;
  await lab.next(talk);
  assert.equal((await assertAt(lab, "interview propose")).now.exchange.response, INTERVIEW.response);
  await lab.next({ statement, check: CHECK });
  assert.equal((await assertAt(lab, "interview answer")).request.kind, "goal");
  await approveAsPerson(lab);
  await assertAt(lab, "agreed record unrun");
  await lab.next(HANDOFF);
  await assertAt(lab, "agreed define unrun");

  await lab.define();
  assert.equal((await assertAt(lab, "trying edit failed")).next.will.nextAction, DEFINE.next_action);
  await lab.verify(GUTTED);
  assert.equal((await assertAt(lab, "judging rethink tampered")).setback, null);
  await lab.next(conclusion("failure"));
  const declared = await assertAt(lab, "failed goBack tampered");
  assert.deepEqual(declared.setback.turn, { kind: "cycle", cycle: 1, isMade: false });
  await gil.revisit(lab.root);
  const returned = await assertAt(lab, "returned retry failed");
  assert.deepEqual([returned.setback.turn.isMade, returned.upcoming], [true, { parent: 1, revisitFrom: 2 }]);

  await lab.attempt(FIX);
  await assertAt(lab, "judging judge fixed");
  await lab.succeed();
  const solved = await assertAt(lab, "solved proceed fixed");
  assert.deepEqual([returned.setback.overcomeIn, solved.setback.overcomeIn], [null, 3]);
  await lab.next({ ...INTERVIEW, statement: "It is done", chain_verdict: "success" });
  assert.equal((await assertAt(lab, "review answer fixed")).request.kind, "success");
  await approveAsPerson(lab);
  await lab.next(HANDOFF);
  await assertAt(lab, "finished record fixed");
  await lab.next({ handoff_summary: "Done" });
  const { now, cycles } = await assertAt(lab, "finished rest fixed");
  assert.deepEqual([now.chain.goal, now.closing], [statement, { statement: "It is done", approval: "person" }]);
  assert.deepEqual(cycles.map(({ standing }) => standing), ["agreed", "failed", "proven", "agreed"]);

  await gil.open(lab.root, "chain");
  assert.equal((await assertAt(lab, "interview ask")).setback, null);
});

Deno.test("the overview follows single Steps, and turns within a Cycle", async () => {
  using lab = await startedLab();
  await gil.open(lab.root, "experiment");
  await assertAt(lab, "defining define");
  await lab.next({ problem: DEFINE.problem, success_condition: DEFINE.success_condition, check: CHECK });
  await assertAt(lab, "thinking suggest failed");
  await lab.next(HYPOTHESIS);
  await lab.verify(WRONG_FIX);
  await lab.next({ ...ANALYSIS, ...HYPOTHESIS, hypothesis: "Another" });
  const onward = await assertAt(lab, "trying edit failed");
  assert.deepEqual([onward.now.idea, onward.setback.turn], [{ text: "Another", number: 2 }, { kind: "onward" }]);

  await lab.verify({ "double.sh": "echo 7\n" });
  await lab.next(conclusion("failure", TO_DEFINE));
  assert.deepEqual((await assertAt(lab, "failed goBack failed")).setback.turn, {
    kind: "step",
    cycle: 2,
    isMade: false,
  });
  await gil.revisit(lab.root);
  await assertAt(lab, "returned retry failed");
  await lab.next(HYPOTHESIS);
  await lab.verify(FIX);
  const { cycles, setback } = await assertAt(lab, "judging judge fixed");
  assert.deepEqual([setback.hypothesis, setback.turn.isMade], ["Another", true]);
  assert.deepEqual(cycles[1].detail.steps.at(-1).diff.files[0].lines.slice(1), [
    "-echo $(($1 + 2))",
    "+echo $(($1 * 2))",
  ]);
  assert.equal((await readMonitor(lab.place, ALL_FOLDED)).cycles[1].detail, null);
});

Deno.test("a success never reads as more than it is", async () => {
  using lab = await startedLab(UNNOTICED);
  const textAt = async (expected) => renderText(await assertAt(lab, expected), ENGLISH);
  await lab.attempt(FIX);
  await lab.succeed();
  assert.match(await textAt("solved proceed passed"), /they passed before too/);
  await lab.attempt({ notes: "x" }, {});
  assert.match(await textAt("judging judge"), /gil can only record what it says/);
  await lab.succeed();
  assert.match(await textAt("solved proceed"), /Only the agent's word/);

  lab.write({ stray: "x" });
  assert.deepEqual((await assertAt(lab, "solved proceed")).warnings, ["stray", "unattended"]);
  await gil.restore(lab.root);
  await lab.approved({ ...INTERVIEW, chain_verdict: "success" });
  assert.match(
    await textAt("finished record"),
    /no check of the whole goal[^]*Result \(approved, according to the agent/,
  );
});

Deno.test("an acceptance check is a failure only once it has passed, and a missing test proves nothing", async () => {
  using lab = await startedLab(BROKEN, { check: CHECK });
  await lab.attempt({ "new.sh": "true\n" }, { check: "cat new.sh && sh new.sh" });
  assert.equal(await lab.succeed(), "guarded");
  await assertAt(lab, "solved proceed passed unmet");
  await lab.attempt(FIX, { check: "true" });
  await assertAt(lab, "judging judge passed fixed");
  await lab.next({ ...ANALYSIS, ...HYPOTHESIS });
  await lab.verify(WRONG_FIX);
  await assertAt(lab, "judging rethink passed failed");
});

Deno.test("a diff counts what it leaves out, and shows no forgotten bytes", async () => {
  using lab = await startedLab({});
  const many = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`z${index}`, ""]));
  const files = { binary: Uint8Array.of(0), huge: "x".repeat(2 << 20), leaked: "hunter2\n", long: "x\n".repeat(1500) };
  await lab.attempt({ ...files, ...many }, {});
  await lab.next(conclusion("failure"));
  await gil.revisit(lab.root);
  await lab.sh("gil forget --execute leaked");

  const view = await readMonitor(lab.place, ALL_UNFOLDED);
  const { files: shown, omittedFiles } = view.cycles[1].detail.steps[2].diff;
  assert.deepEqual(shown.slice(0, 4).map(({ content }) => content), ["binary", "unshown", "unshown", "text"]);
  assert.deepEqual([shown[3].added, shown[3].lines.length, shown[3].omittedLines, omittedFiles], [1500, 1000, 501, 14]);
  assert.doesNotMatch(JSON.stringify(view), /hunter2/);
});
