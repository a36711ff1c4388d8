import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import { readMonitor } from "../../../../porcelain/surfaces/monitor/read-view.ts";
import { renderText } from "../../../../porcelain/surfaces/monitor/terminal-text.ts";
import { ENGLISH } from "../../../../porcelain/surfaces/monitor/words/english.ts";
import { KOREAN } from "../../../../porcelain/surfaces/monitor/words/korean.ts";
import { ALL_FOLDED, ALL_UNFOLDED } from "../../../../porcelain/view/monitor.ts";
import {
  BROKEN,
  CHECK,
  FIX,
  GUTTED,
  LibraryProject,
  startedLibraryProject,
  TO_DEFINE,
  UNNOTICED,
  WRONG_FIX,
} from "../../../support/experiments.ts";
import { approveAsPerson } from "../../../support/monitor.ts";
import { ANALYSIS, conclusion, DEFINE, HANDOFF, HYPOTHESIS, INTERVIEW } from "../../../support/reports.ts";

/** Asserts the phase, the next action and each check's state. The text must fit a screen, unless it has doubts to show. */
async function assertAt(p, expected) {
  const view = await readMonitor(p.place, ALL_UNFOLDED);
  assert.equal([view.now.phase, view.next.action, ...view.now.checks.map(({ state }) => state)].join(" "), expected);
  for (const words of [ENGLISH, KOREAN]) {
    const text = renderText(view, words);
    const fits = text.split("\n").length <= 24 || view.request?.doubts.length > 0;
    assert.ok(fits && !/undefined|null/.test(text), text);
  }
  return view;
}

Deno.test("the overview follows a Chain from its first save to its successor", async () => {
  using p = new LibraryProject();
  p.write(BROKEN);
  await gil.save(p.root);
  await assertAt(p, "unstarted begin");
  await gil.start(p.root);
  await assertAt(p, "interview ask");
  const { statement, ...talk } = INTERVIEW;
  await p.next(talk);
  assert.equal((await assertAt(p, "interview propose")).now.exchange.response, INTERVIEW.response);
  await p.next({ statement, check: CHECK });
  assert.equal((await assertAt(p, "interview answer")).request.kind, "goal");
  await approveAsPerson(p);
  await assertAt(p, "agreed record unrun");
  await p.next(HANDOFF);
  await assertAt(p, "agreed define unrun");

  await p.define();
  assert.equal((await assertAt(p, "trying edit failed")).next.will.nextAction, DEFINE.next_action);
  await p.verify(GUTTED);
  assert.equal((await assertAt(p, "judging justify tampered")).setback, null);
  await p.next(conclusion("failure"));
  const declared = await assertAt(p, "failed goBack tampered");
  assert.deepEqual(declared.setback.turn, { kind: "cycle", cycle: 1, isMade: false });
  await gil.revisit(p.root);
  const returned = await assertAt(p, "returned retry failed");
  assert.deepEqual([returned.setback.turn.isMade, returned.upcoming], [true, { parent: 1, revisitFrom: 2 }]);

  await p.attempt(FIX);
  await assertAt(p, "judging judge fixed");
  await p.succeed();
  const solved = await assertAt(p, "solved proceed fixed");
  assert.deepEqual([returned.setback.overcomeIn, solved.setback.overcomeIn], [null, 3]);
  await p.next({ ...INTERVIEW, statement: "It is done", chain_verdict: "success" });
  assert.equal((await assertAt(p, "review answer fixed")).request.kind, "success");
  await approveAsPerson(p);
  await p.next(HANDOFF);
  await assertAt(p, "finished record fixed");
  await p.next({ handoff_summary: "Done" });
  const { now, cycles } = await assertAt(p, "finished rest fixed");
  assert.deepEqual([now.chain.goal, now.closing], [statement, { statement: "It is done", approval: "person" }]);
  assert.deepEqual(cycles.map(({ standing }) => standing), ["agreed", "failed", "proven", "agreed"]);

  await gil.open(p.root, "chain");
  assert.equal((await assertAt(p, "interview ask")).setback, null);
});

Deno.test("the overview follows single Steps, and turns within a Cycle", async () => {
  using p = await startedLibraryProject();
  await gil.open(p.root, "experiment");
  await assertAt(p, "defining define");
  await p.next({ problem: DEFINE.problem, success_condition: DEFINE.success_condition, check: CHECK });
  await assertAt(p, "thinking suggest failed");
  await p.next(HYPOTHESIS);
  await p.verify(WRONG_FIX);
  await p.next({ ...ANALYSIS, ...HYPOTHESIS, hypothesis: "Another" });
  const onward = await assertAt(p, "trying edit failed");
  assert.deepEqual([onward.now.idea, onward.setback.turn], [{ text: "Another", number: 2 }, { kind: "onward" }]);

  await p.verify({ "double.sh": "echo 7\n" });
  await p.next(conclusion("failure", TO_DEFINE));
  assert.deepEqual((await assertAt(p, "failed goBack failed")).setback.turn, {
    kind: "step",
    cycle: 2,
    isMade: false,
  });
  await gil.revisit(p.root);
  await assertAt(p, "returned retry failed");
  await p.next(HYPOTHESIS);
  await p.verify(FIX);
  const { cycles, setback } = await assertAt(p, "judging judge fixed");
  assert.deepEqual([setback.hypothesis, setback.turn.isMade], ["Another", true]);
  assert.deepEqual(cycles[1].detail.steps.at(-1).diff.files[0].lines.slice(1), [
    "-echo $(($1 + 2))",
    "+echo $(($1 * 2))",
  ]);
  assert.equal((await readMonitor(p.place, ALL_FOLDED)).cycles[1].detail, null);
});

Deno.test("a success never reads as more than it is", async () => {
  using p = await startedLibraryProject(UNNOTICED);
  const textAt = async (expected) => renderText(await assertAt(p, expected), ENGLISH);
  await p.attempt(FIX);
  await p.succeed();
  assert.match(await textAt("solved proceed passed"), /they passed before too/);
  await p.attempt({ notes: "x" }, {});
  assert.match(await textAt("judging judge"), /gil can only record what it says/);
  await p.succeed();
  assert.match(await textAt("solved proceed"), /Only the agent's word/);

  p.write({ stray: "x" });
  assert.deepEqual((await assertAt(p, "solved proceed")).warnings, ["stray", "unattended"]);
  await gil.restore(p.root);
  await p.approved({ ...INTERVIEW, chain_verdict: "success" });
  assert.match(
    await textAt("finished record"),
    /no check of the whole goal[^]*Result \(approved, according to the agent/,
  );
});

Deno.test("an acceptance check is a failure only once it has passed, and a missing test proves nothing", async () => {
  using p = await startedLibraryProject(BROKEN, { check: CHECK });
  await p.attempt({ "tests/two.sh": '[ "$(sh double.sh 2)" = 4 ]\n' }, {
    check: "cat tests/two.sh && sh tests/two.sh",
  });
  assert.equal(await p.succeed(), "guarded");
  await assertAt(p, "solved proceed passed unmet");
  await p.attempt(FIX, { check: "true" });
  await assertAt(p, "judging judge passed fixed");
  await p.next({ ...ANALYSIS, ...HYPOTHESIS });
  await p.verify(WRONG_FIX);
  await assertAt(p, "judging rethink passed failed");
});

Deno.test("a diff counts what it leaves out, and shows no forgotten bytes", async () => {
  using p = await startedLibraryProject({});
  const many = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`z${index}`, ""]));
  const files = {
    binary: Uint8Array.of(0, 1),
    huge: "x".repeat(2 << 20),
    leaked: "hunter2\n",
    long: "x\n".repeat(1500),
  };
  await p.attempt({ ...files, ...many }, {});
  await p.next(conclusion("failure"));
  await gil.revisit(p.root);
  await p.sh("gil forget --execute leaked");

  const view = await readMonitor(p.place, ALL_UNFOLDED);
  const { files: shown, omittedFiles } = view.cycles[1].detail.steps[2].diff;
  assert.deepEqual(shown.slice(0, 4).map(({ content }) => content), ["binary", "unshown", "unshown", "text"]);
  assert.deepEqual([shown[3].added, shown[3].lines.length, shown[3].omittedLines, omittedFiles], [1500, 1000, 501, 14]);
  assert.doesNotMatch(JSON.stringify(view), /hunter2/);
});
