import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import * as gil from "../../../../porcelain/mod.ts";
import { BROKEN, CHECK } from "../../../support/experiments.ts";
import {
  approveAsPerson,
  launchBrowser,
  measuredProject,
  newPage,
  pageAt,
  served,
  shows,
  UNMET_CHECK,
  violations,
  waitingProject,
} from "../../../support/monitor.ts";
import { scriptedOllama } from "../../../support/ollama.ts";
import { ANALYSIS, conclusion, DEFINE, HANDOFF, INTERVIEW, VERIFY } from "../../../support/reports.ts";
import { approved, graph, started, task } from "../../../support/runs.ts";
import { Latches, Machine, NatsServer, running, supervisor } from "../../../support/workers.ts";

const MARKUP = `</title></pre></textarea>"'><img src=x onerror=alert(1) id=planted><script>alert(2)</script>&lt;`;
const PATH = `tests/<img src=x id=planted>"&lt;\u202e${"긴이름".repeat(14)}.t`;
const FREE_TEXT = `${MARKUP} 독일 매장의 주문이 모두 들어오고 청구서가 맞아야 합니다 ${"w".repeat(70)}`;

/** The Report with markup in every field that takes free text, each told apart by its name. */
function marked(report) {
  return Object.fromEntries(Object.keys({ ...report, note: "" }).map((name) => [name, `${name}=${FREE_TEXT}`]));
}

/** A project with something in every part of the page, and markup wherever anyone can put text. */
async function crowdedProject() {
  const files = { ...BROKEN, "noise.txt": `Error: ${MARKUP}\n`, "size": "90\n", [PATH]: `# ${MARKUP}\n` };
  const p = await waitingProject(marked(INTERVIEW), files);
  await gil.save(p.root, FREE_TEXT);
  await approveAsPerson(p);
  await p.next(marked(HANDOFF));

  const terms = { check: [`cat noise.txt; ${CHECK} # ${MARKUP}`], measure: "cat size", target: "<= 40" };
  await p.next({ ...marked(DEFINE), ...terms });
  p.write({ "size": "35\n", "noise.txt": `Error: ${FREE_TEXT}\n`, "picture": Uint8Array.of(0, 1) });
  await p.next(marked(VERIFY));
  await p.next({ ...marked(conclusion("failure")), verdict: "failure" });
  await gil.revisit(p.root);

  const tasks = [task("first", []), task("loud", ["first"], "cat noise.txt; false"), task("last", ["loud"])];
  await started(p, { ...graph(tasks), goal: FREE_TEXT });
  const citations = [{ path: "noise.txt", start: 1, end: 1, quote: `Error: ${MARKUP}` }];
  using model = scriptedOllama([{ statements: [{ text: FREE_TEXT, citations }] }, {
    reason: "It holds",
    verdict: "permit",
  }]);
  await gil.ask(p.root, `What is in noise.txt ${MARKUP}`, { baseUrl: model.url });

  await p.next({ ...DEFINE, ...terms });
  p.write({ [PATH]: `# ${FREE_TEXT}\n` });
  await p.next({ amend: FREE_TEXT, repin: PATH, env: `NAME=${MARKUP}` });
  return p;
}

async function unfoldAll(page) {
  const settled = () => {
    const closed = [...document.querySelectorAll("details:not([open])")];
    for (const fold of closed) fold.open = true;
    return closed.length === 0 && !document.querySelector(".folded > p.quiet:only-child");
  };
  while (!await page.evaluate(settled)) await page.evaluate(() => new Promise(requestAnimationFrame));
}

/** Runs in the page. Each line of text must lie within the window and its card, and clear of every other. */
function misplacedText() {
  const walker = document.createTreeWalker(document.querySelector("#view"), NodeFilter.SHOW_TEXT);
  const lines = [];
  while (walker.nextNode()) {
    const { currentNode: node, currentNode: { parentElement: parent } } = walker;
    if (!parent.checkVisibility() || parent.closest(".scroller, .reveal span, title")) continue;
    const range = new Range();
    range.selectNode(node);
    const box = (parent.closest(".fact, .card") ?? document.body).getBoundingClientRect();
    for (const { left, right, top, bottom } of range.getClientRects()) {
      // A line's box is taller than its letters, and trailing white space hangs beyond them.
      const slack = (bottom - top) / 4;
      if (node.data.trim()) {
        lines.push({ text: node.data, box, left, right: right - slack, top: top + slack, bottom: bottom - slack });
      }
    }
  }
  const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const isMisplaced = (line) =>
    line.left < line.box.left || line.right > line.box.right || lines.some((other) => meet(line, other));
  const { scrollWidth, clientWidth } = document.documentElement;
  return {
    isWide: scrollWidth > clientWidth,
    isMany: lines.length > 200,
    texts: lines.filter(isMisplaced).map(({ text }) => text),
  };
}

async function assertOnlyText(page) {
  const shown = await page.locator("main").textContent();
  const fields = Object.keys({ ...INTERVIEW, ...HANDOFF, ...DEFINE, ...VERIFY, ...ANALYSIS, note: "" });
  assert.deepEqual(fields.filter((name) => !shown.includes(`${name}=${MARKUP}`)), []);
  for (const part of ["#needs-you ins", "#needs-you .terms", "#now .output", "#runs pre", "#saves", "#answers pre"]) {
    await shows(page, part, MARKUP);
  }
  await shows(page, "#changed", '<img src=x id=planted>\\"&lt;\\342\\200\\256');
  assert.equal(await page.locator("#planted, img, #view script").count(), 0);
  assert.deepEqual(page.faults, []);
}

async function showsReturns(browser) {
  using p = await measuredProject();
  await using server = await served(p);
  await using page = await pageAt(browser, server.url);
  await page.click("#measures summary");
  await shows(page, "#measures figcaption", "5 measurements, from 100 to 18target: at most 20went back");
  const labels = await page.locator(".point").evaluateAll((all) =>
    all.map((point) => [...point.querySelectorAll("text")].map((text) => text.textContent).join(" "))
  );
  assert.deepEqual(labels, ["100 Round 2", "50", "100", "30", "100 Round 3", "18"]);
  assert.equal((await page.locator(".series.back").getAttribute("d")).match(/M/g).length, 2);
  await shows(page, "#journey p.undone", "1 failed attempt undone");
  await shows(page, "#journey .legend", "Failed 2");
  assert.equal(await page.locator("#now .shape.unmet").count(), 1);
  assert.equal(await page.locator(".hint").isVisible(), false);
  await page.setViewportSize({ width: 360, height: 800 });
  assert.equal(await page.locator(".hint").isVisible(), true);

  await p.next({ ...INTERVIEW, statement: "It cannot be done", chain_verdict: "failure" });
  await shows(page, "#needs-you", `The goal was${INTERVIEW.statement}`);
  await shows(page, "#needs-you .checks", `Fails${UNMET_CHECK}`);
}

async function showsWorkers(browser) {
  await using nats = await NatsServer.start();
  using user = await supervisor({});
  using latches = new Latches("go");
  await using machine = await Machine.called("far");
  const tasks = [task("one", [], `${latches.waitAt("go")}; echo one > one`), task("two", ["one"])];
  const fields = { ...graph(tasks), mounts: [latches.folder], workerKeys: [machine.key] };
  await machine.serve(nats, [user.key], { flags: ["--mount", latches.folder] });
  await using run = running(user, [...await approved(user, fields), "--workers", nats.url]);
  await using server = await served(user);
  await using page = await pageAt(browser, server.url);
  await page.click("#runs summary");
  await shows(page, "#now .pill", "Running");
  await shows(page, ".task", "running · on far");

  latches.open("go");
  await run.ended;
  await shows(page, "#now .pill", "Passed its checks, not applied yet");
  await shows(page, "#runs", "checked on far");
  await shows(page, "#runs ins", "+two");
  assert.deepEqual(await page.locator(".task title").allTextContents(), ["one: done · on far", "two: done · on far"]);
  await using korean = await pageAt(browser, server.url, { locale: "ko-KR" });
  await korean.click("#runs summary");
  await shows(korean, ".task", "완료 · far에서");
}

Deno.test("the page, in Chromium", async (t) => {
  await using browser = await launchBrowser();
  using p = await crowdedProject();
  await using server = await served(p, { onTerminal: true });
  await using page = await pageAt(browser, server.url);
  await page.locator("#comment").waitFor();
  await unfoldAll(page);

  await t.step("keeps markup in every field, path and output as text", () => assertOnlyText(page));

  await t.step("plots a measure with its target, and draws a run's tasks", async () => {
    await shows(page, "#measures figcaption", "3 measurements, from 90 to 90target: at most 40");
    const [first, second] = await page.locator("#measures .point").evaluateAll((all) =>
      all.map(({ y }) => y.baseVal.value)
    );
    const target = Number(await page.locator("#measures .target").getAttribute("y1"));
    assert.ok(first < target && target < second);
    assert.deepEqual(await page.locator(".task title").allTextContents(), [
      "first: done",
      "loud: failed",
      "last: blocked",
    ]);
  });

  await t.step("has no violation that axe finds, in light or dark", async () => {
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      assert.deepEqual(await violations(page), [], colorScheme);
    }
  });

  await t.step("clips and overlaps nothing, wide or narrow, in English or Korean", async () => {
    await using korean = await pageAt(browser, server.url, { locale: "ko-KR" });
    await unfoldAll(korean);
    await shows(korean, "#now", "성공 기준");
    for (const [each, width] of [[page, 1280], [page, 400], [korean, 1280], [korean, 400]]) {
      await each.setViewportSize({ width, height: 800 });
      assert.deepEqual(await each.evaluate(misplacedText), { isWide: false, isMany: true, texts: [] }, `${width}`);
    }
  });

  await t.step("is whole as a file, with no script and no request", async () => {
    const { file } = await p.gil(["monitor", "--html", "../page.html"]);
    await using copy = await newPage(browser, { offline: true });
    const requests = [];
    copy.on("request", (request) => requests.push(request.url()));
    await copy.goto(pathToFileURL(file).href);
    await unfoldAll(copy);
    await assertOnlyText(copy);
    assert.deepEqual([requests, await copy.locator("script, button").count()], [[pathToFileURL(file).href], 0]);
  });

  await t.step("has its first four parts on the first screen", async () => {
    await p.next({ approved: "no" });
    p.write({ [PATH]: "# A reworded comment\n" });
    await p.next({ amend: "The comment was wrong", repin: PATH });
    await page.setViewportSize({ width: 1280, height: 800 });
    await shows(page, "#needs-you", "The comment was wrong");
    await page.locator("details").evaluateAll((folds) => (folds.forEach((fold) => fold.open = false), scrollTo(0, 0)));
    const { y, height } = await page.locator(".present .halo").boundingBox();
    assert.ok(y + height <= 800, `The present node ends at ${y + height}`);
  });

  await t.step("warns before the Approve button in a narrow window", async () => {
    await page.setViewportSize({ width: 360, height: 800 });
    const [caution, button] = await Promise.all(
      [".caution", ".primary"].map((part) => page.locator(`#needs-you ${part}`).boundingBox()),
    );
    assert.ok(caution.y + caution.height <= button.y);
  });

  await t.step("marks what a revisit undid, and shows the goal with a request to end", () => showsReturns(browser));
  await t.step("follows a run on workers, and says where each task runs", () => showsWorkers(browser));
});
