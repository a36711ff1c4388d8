import assert from "node:assert/strict";
import { basename } from "node:path";
import { LibraryProject } from "../../../support/experiments.ts";
import {
  launchBrowser,
  pageAt,
  shows,
  waitingProject,
  windowHostOf,
  withNotedBrowser,
} from "../../../support/monitor.ts";
import { REPOSITORY } from "../../../support/project.ts";
import { INTERVIEW, text } from "../../../support/reports.ts";
import { until } from "../../../support/until.ts";

Deno.test("the window approves, is reused, switches between projects, and is opened again once closed", async () => {
  await using browser = await launchBrowser();
  using p = await waitingProject();
  using launcher = withNotedBrowser(p);
  const other = `${p.outside}/가게 <b>`;
  Deno.mkdirSync(other);

  async function opened(count) {
    const command = p.gil(["monitor", "--window"]);
    await until(() => launcher.calls().length === count);
    const [, ticket] = /^--app=(.*)$/.exec(launcher.calls().at(-1));
    return { ticket, page: await pageAt(browser, ticket), result: await command };
  }
  const { ticket, page, result } = await opened(1);
  assert.equal(result.reused, false);
  assert.ok(!ticket.includes(new URL(result.url).pathname), "The browser's arguments do not give the address away");
  assert.equal((await page.request.get(ticket)).status(), 404);
  await page.fill("#comment", "Half a thou");

  await p.run(["gil", "-C", other, "next"], { stdin: text({ ...INTERVIEW, statement: "The shop opens" }) });
  await page.click(`#projects > a:text-is("${basename(other)} · needs you")`);
  await shows(page, "#needs-you", "The shop opens");
  assert.equal(await page.inputValue("#comment"), "");
  await page.click("button:text-is('Approve')");
  await shows(page, "#now", "Goal agreed");

  assert.deepEqual(await p.gil(["monitor", "--window"]), { ...result, reused: true });
  await shows(page, "#needs-you", INTERVIEW.statement);
  assert.equal(await page.inputValue("#comment"), "Half a thou");
  await page.click("#projects summary");
  await shows(page, "#projects .menu", other);
  assert.deepEqual([await page.locator("#projects > a").count(), launcher.calls().length], [0, 1]);

  await page.goto("about:blank");
  await using reader = await pageAt(browser, result.url);
  await shows(reader, "#needs-you", "This page can only show");
  assert.deepEqual((await opened(2)).result, result);
});

Deno.test("with no browser that works, --window is refused with another way", async () => {
  using p = new LibraryProject();
  using _host = windowHostOf(p);
  p.write({ "bin/chromium": "#!/bin/sh\nexit 1\n", "bin/xdg-open": '#!/bin/sh\necho "$1" > "$0.asked"\nexit 3\n' });
  for (const name of ["chromium", "xdg-open"]) Deno.chmodSync(p.path(`bin/${name}`), 0o755);
  p.env.PATH = `${p.path("bin")}:${REPOSITORY}/dist/bin`;

  const { code, hint, status } = await p.refused(["monitor", "--window"]);
  assert.deepEqual([code, status], ["no-window", 3]);
  assert.match(hint, /gil monitor --serve/);
  assert.match(p.read("bin/xdg-open.asked"), /^http:\/\/127\.0\.0\.1:\d+\/\w+\n$/);
});
