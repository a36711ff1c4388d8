import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import { readMonitor } from "../../../../porcelain/surfaces/monitor/read-view.ts";
import { renderText } from "../../../../porcelain/surfaces/monitor/terminal-text.ts";
import { ENGLISH } from "../../../../porcelain/surfaces/monitor/words/english.ts";
import { KOREAN } from "../../../../porcelain/surfaces/monitor/words/korean.ts";
import { ALL_UNFOLDED } from "../../../../porcelain/view/monitor.ts";
import { CHECK, FIX, GUTTED, LibraryProject, startedLibraryProject } from "../../../support/experiments.ts";
import { measuredProject, waitingProject } from "../../../support/monitor.ts";
import { INTERVIEW } from "../../../support/reports.ts";
import { checkOf, started, verified } from "../../../support/runs.ts";

async function assertSays(p, english, korean) {
  const view = await readMonitor(p.place, ALL_UNFOLDED);
  assert.match(renderText(view, ENGLISH, 200), english);
  assert.match(renderText(view, KOREAN, 200), korean);
  return view;
}

Deno.test("a proof is not told as the present once the files have changed", async () => {
  using p = await startedLibraryProject();
  await p.attempt(FIX);
  await p.succeed();
  await assertSays(
    p,
    /^NOW {2}Solved and proven[^]*\[fact\] = gil saw it/,
    /^지금 {2}해결 입증[^]*\[claim\] = 확인되지/,
  );
  p.write({ "double.sh": "echo 0\n" });
  await assertSays(
    p,
    /^NOW {2}Solved earlier, but[^]*\(from before the latest edits\): sh/,
    /그 뒤 파일이 바뀜[^]*\(최근 수정 전의 결과\)/,
  );
  await p.sh("gil adopt -m x");
  await assertSays(
    p,
    /^NOW {2}Solved earlier, but[^]*○ Not run on these files/,
    /그 뒤 파일이 바뀜[^]*○ 지금 파일로는/,
  );
});

Deno.test("a request is whole at any width, and the text follows the terminal's", async () => {
  const statement = `${"아주 긴 목표 ".repeat(20)}${"w".repeat(90)}`;
  const check = `${CHECK} # ${"long ".repeat(20)}end`;
  using p = await waitingProject({ statement, check, measure: "echo 5", target: "<= 17", env: "MODE=fast" });
  const view = await readMonitor(p.place, ALL_UNFOLDED);
  const squeezed = (text) => text.replace(/\s/g, "");
  const widest = (text) => Math.max(...text.split(/\r?\n/).map((line) => line.replace(/[가-힣]/g, "ww").length));
  for (const words of [ENGLISH, KOREAN]) {
    for (const width of [20, 40, 80]) {
      const text = renderText(view, words, width);
      assert.ok(widest(text) <= width, text);
      for (const part of [statement, check, "<= 17", "MODE=fast"]) {
        assert.ok(squeezed(text).includes(squeezed(part)), part);
      }
    }
  }
  const onTerminal = (width) => p.sh(`script -qc 'stty cols ${width} rows 24; gil monitor' /dev/null`);
  assert.ok(widest(await onTerminal(40)) <= 40);
  assert.ok((await onTerminal(160)).includes(check));
});

Deno.test("a request names the pinned files that change, and one to end the work gives the goal's results", async () => {
  using amended = await startedLibraryProject();
  await amended.define();
  amended.write(GUTTED);
  await amended.next({ amend: "It was wrong", repin: "tests/three.t" });
  await assertSays(
    amended,
    /- tests\/three.t \(changed, \+1 −1\)\n {2}! Approving may/,
    /- tests\/three.t \(수정.*\n {2}! 승인하면/,
  );

  using ending = await startedLibraryProject(undefined, { check: CHECK });
  await ending.attempt(FIX);
  await ending.succeed();
  await ending.next({ ...INTERVIEW, statement: "It is done", chain_verdict: "success" });
  await assertSays(ending, /The goal was: .* German dates\n.*✓.*all.sh\n\nNOW/, /합의한 목표: .* German dates\n.*✓/);
});

Deno.test("what a revisit undid stays in the Journey, and shows as a return in the measure", async () => {
  const seen = [];
  async function poll(p) {
    const view = await readMonitor(p.place, ALL_UNFOLDED);
    const points = view.measures.items[0].points.map(({ value, cycle, wentBack }) =>
      `${wentBack ? "<" : ""}${value}@${cycle}`
    );
    seen.push([points.join(" "), .../JOURNEY {2}(.*)\n.*Failed (\d)/.exec(renderText(view, ENGLISH)).slice(1)]);
  }
  using p = await measuredProject(poll);
  await poll(p);
  assert.deepEqual(seen, [
    ["100@2 50@2 <100@2", "■ ×○", "1"],
    ["100@2 50@2 <100@2 30@2 <100@2", "■ ××", "2"],
    ["100@2 50@2 <100@2 30@2 <100@3 18@3", "■ ×× ●", "2"],
  ]);
  await assertSays(p, /× Fails: the overall goal/, /× 실패: 전체 목표[^]*× 실패 2/);
});

Deno.test("a run is the work where there is no other, and tells whether it was applied", async () => {
  using p = new LibraryProject();
  await started(p, { runId: "bad", checks: [checkOf("false")] });
  await assertSays(p, /^NOW {2}Failed its checks[^]*gil run inspect bad/, /^지금 {2}검사 실패/);
  await verified(p, {});
  const { runs } = await assertSays(
    p,
    /^NOW {2}Passed its checks, not applied yet\n.*Leave a greeting[^]*gil run apply greeting --execute[^]*Runs 2 \(1 passed, 1 failed\)/,
    /^지금 {2}검사 통과, 아직 적용 전[^]*실행 2 \(1개 통과, 1개 실패\)/,
  );
  assert.deepEqual(runs.items[0].diff.files.map(({ path, lines }) => [path, lines[1]]), [["greeting.txt", "+hello"]]);

  await gil.start(p.root);
  await assertSays(
    p,
    /Run greeting \(Passed its checks, not applied yet\)/,
    /실행 greeting \(검사 통과, 아직 적용 전\)/,
  );
  p.write({ other: "x" });
  await assertSays(p, /Run greeting \(Passed, but not applied/, /적용 전에 파일이 바뀜/);
  p.edit({ other: null });
  await p.sh("gil run apply greeting --execute");
  await assertSays(
    p,
    /! Applying run greeting changed 1 file. The agent must keep/,
    /! 실행 greeting의 결과를 적용해 파일 1개/,
  );
  p.write({ "greeting.txt": "mine" });
  await assertSays(p, /! Files changed outside an attempt/, /! 시도 중이 아닐 때/);
});
