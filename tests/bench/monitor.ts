import { join } from "node:path";
import * as library from "../../porcelain/mod.ts";
import { launchBrowser, newPage } from "../support/monitor.ts";
import { ANALYSIS, conclusion, DEFINE, HANDOFF, HYPOTHESIS, INTERVIEW, VERIFY } from "../support/reports.ts";
import { cpuMilliseconds, GIL, median, printRow, run } from "./measure.ts";

const CYCLES = 500;
/** With a Define and an Outcome, that makes 20 Steps. */
const IDEAS_IN_A_CYCLE = 6;
const ROUNDS = 9;
const REST_MS = 400;
const IDLE_MS = 20_000;

function rest(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Every third Cycle fails, and every Verify changes a file. */
export async function longJourney(source, folder) {
  await run("/", ["cp", "-a", source, folder]);
  await library.start(folder, { unattended: true });
  for (const report of [INTERVIEW, { approved: "yes" }, HANDOFF]) await library.next(folder, report);

  for (let cycle = 1; cycle <= CYCLES; cycle++) {
    for (let idea = 0; idea < IDEAS_IN_A_CYCLE; idea++) {
      await library.next(folder, idea === 0 ? DEFINE : { ...ANALYSIS, ...HYPOTHESIS });
      Deno.writeTextFileSync(join(folder, "attempt.txt"), `${cycle} ${idea}\n`);
      await library.next(folder, VERIFY);
    }
    const hasFailed = cycle % 3 === 0;
    await library.next(folder, conclusion(hasFailed ? "failure" : "success"));
    if (hasFailed) await library.revisit(folder);
  }
}

async function medianOf(measure) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    await rest(REST_MS);
    times.push(await measure(round));
  }
  return median(times);
}

/** From the start of the navigation. The whole view is in the first response, so this paint has it. */
async function firstPaint(browser, url) {
  await using page = await newPage(browser);
  await page.goto(url);
  await page.locator(`[data-opens="cycle-${CYCLES}"]`).waitFor();
  const paint = await page.waitForFunction(() => performance.getEntriesByName("first-contentful-paint")[0]?.startTime);
  return await paint.jsonValue();
}

/** From the moment that a change is made to the frame in which the page first says `text`. */
async function timeToShow(page, text, change) {
  const seen = page.waitForFunction(
    (text) => document.querySelector("main").textContent.includes(text) && Date.now(),
    text,
  );
  await change();
  const madeAt = Date.now();
  return await (await seen).jsonValue() - madeAt;
}

export async function measureMonitor(folder) {
  await using browser = await launchBrowser();
  await using server = new Deno.Command(GIL, { args: ["-C", folder, "monitor", "--serve", "--json"], stdout: "piped" })
    .spawn();
  const { value: line } = await server.stdout.pipeThrough(new TextDecoderStream()).getReader().read();
  const { url } = JSON.parse(line);
  const row = (work, gil, limit, unit) =>
    printRow(`Monitor, 500 Cycles and 10,000 Steps: ${work}`, { gil, peer: limit }, "limit", { atLeast: 1, unit });

  row("first paint", await medianOf(() => firstPaint(browser, url)), 1000);
  const page = await newPage(browser);
  await page.goto(url);

  await library.next(folder, DEFINE);
  const move = await medianOf(async (round) => {
    await library.next(folder, VERIFY);
    await rest(REST_MS);
    const hypothesis = `Another idea, the ${round}th`;
    return await timeToShow(page, hypothesis, () => library.next(folder, { ...ANALYSIS, ...HYPOTHESIS, hypothesis }));
  });
  row("a move shows", move, 500);
  const write = (round) => Deno.writeTextFileSync(join(folder, `new-${round}.txt`), "");
  row("an edit shows", await medianOf((round) => timeToShow(page, `${round + 1} file`, () => write(round))), 500);

  await rest(REST_MS);
  const before = cpuMilliseconds(server.pid);
  await rest(IDLE_MS);
  row("idle, with a page open", 100 * (cpuMilliseconds(server.pid) - before) / IDLE_MS, 1, "% of a core");
}

export async function benchMonitor(source, scratch) {
  const folder = join(scratch, "monitor");
  await longJourney(source, folder);
  await measureMonitor(folder);
}
