import assert from "node:assert/strict";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { findCommand } from "../../plumbing/system/search-path.ts";
import { type Moved, revisit } from "../../porcelain/mod.ts";
import { makeMove } from "../../porcelain/workflows/experiment/driver.ts";
import { pendingPrompt } from "../../porcelain/workflows/experiment/queries/approval-prompt.ts";
import { BROKEN, LibraryProject, startedLibraryProject, TO_DEFINE } from "./experiments.ts";
import type { Files, Project } from "./project.ts";
import { conclusion, HANDOFF, HYPOTHESIS, INTERVIEW, type Report } from "./reports.ts";

const PATIENCE_MS = 90_000;
/** The test is made to expect what the faulty program gives. */
export const BENT = { "tests/three.t": '[ "$(sh double.sh 3)" = 5 ] || exit 1\n' };
export const UNMET_CHECK = `false # ${"long ".repeat(30)}end`;

export async function launchBrowser(): Promise<Browser> {
  // It is slow to load, and many users of this file need no browser.
  const { chromium } = await import("playwright-core");
  const executablePath = findCommand("chromium") ?? findCommand("chromium-browser");
  assert.ok(executablePath, "Chromium is not on PATH. Run: sh .tasks/setup.sh test");
  return chromium.launch({ executablePath, timeout: PATIENCE_MS });
}

interface TestPage extends Page {
  /** Its errors, and whatever its policy blocked. */
  readonly faults: string[];
}

/** A page with a storage of its own. */
export async function newPage(browser: Browser, options: BrowserContextOptions = {}): Promise<TestPage> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, locale: "en-US", ...options });
  page.setDefaultTimeout(PATIENCE_MS);
  const faults: string[] = [];
  page.on("pageerror", ({ message }) => faults.push(message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  return Object.assign(page, { faults });
}

export async function pageAt(browser: Browser, url: string, options?: BrowserContextOptions): Promise<TestPage> {
  const page = await newPage(browser, options);
  await page.goto(url);
  return page;
}

/** Waits until a part of the page says something. */
export function shows(page: Page, selector: string, text: string | RegExp): Promise<void> {
  return page.locator(selector, { hasText: text }).first().waitFor();
}

export async function violations(page: Page): Promise<string[]> {
  const { default: axe } = await import("axe-core");
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => axe.run({ resultTypes: ["violations"] }));
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

interface Served extends AsyncDisposable {
  readonly url: string;
  readonly pid: number;
}

/** Runs `gil monitor --serve`, on a pipe as an agent would or on a terminal as a person would. */
export async function served(project: Project, { onTerminal = false } = {}): Promise<Served> {
  const command = "exec gil monitor --serve --json";
  const child = project.spawn(
    onTerminal ? ["script", "--quiet", "--command", command, "/dev/null"] : ["sh", "-c", command],
  );
  const output = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  const complaints = new Response(child.stderr).text();
  let line = "";
  while (!line.includes("\n")) {
    const { value, done } = await output.read();
    if (done) assert.fail(`The server ended: ${line}${await complaints}`);
    line += value;
  }

  let stopping: Promise<void> | undefined;
  async function stop(): Promise<void> {
    const keys = child.stdin.getWriter();
    if (onTerminal) await keys.write(Uint8Array.of(3));
    else child.kill();
    await child.status;
    await Promise.all([keys.close().catch(() => {}), output.cancel()]);
    assert.equal(await complaints, "");
  }
  const { url } = JSON.parse(line.slice(line.indexOf("{"), line.indexOf("}") + 1));
  return { url, pid: child.pid, [Symbol.asyncDispose]: () => stopping ??= stop() };
}

export function approveAsPerson({ place }: LibraryProject): Promise<Moved> {
  const answer = { approved: true, channel: "terminal", digest: pendingPrompt(place).digest } as const;
  return makeMove(place, { kind: "answer", answer });
}

/** A project whose first Synthesis waits for a person. */
export async function waitingProject(synthesis: Report = {}, files: Files = BROKEN): Promise<LibraryProject> {
  const p = new LibraryProject();
  p.write(files);
  await p.next({ ...INTERVIEW, ...synthesis });
  return p;
}

export async function agreedProject(synthesis?: Report, files?: Files): Promise<LibraryProject> {
  const p = await waitingProject(synthesis, files);
  await approveAsPerson(p);
  await p.next(HANDOFF);
  return p;
}

/** From 100 it tries 50, goes back a Step, tries 30, fails the Cycle, goes back and reaches 18. Its goal stays unmet. */
export async function measuredProject(
  afterRevisit: (p: LibraryProject) => unknown = () => {},
): Promise<LibraryProject> {
  const p = await startedLibraryProject({ "size.awk": "BEGIN { print 100 }\n" }, { check: UNMET_CHECK });
  const terms = { measure: "awk -f size.awk", target: "<= 20" };
  await p.attempt({ "size.awk": "BEGIN { print 50 }\n" }, terms);
  await p.next(conclusion("failure", TO_DEFINE));
  await revisit(p.root);
  await afterRevisit(p);
  await p.next(HYPOTHESIS);
  await p.verify({ "size.awk": "BEGIN { print 30 }\n" });
  await p.next(conclusion("failure"));
  await revisit(p.root);
  await afterRevisit(p);
  await p.attempt({ "size.awk": "BEGIN { print 18 }\n" }, terms);
  await p.succeed();
  return p;
}

interface WindowHost extends Disposable {
  pid(): number;
}

/** Puts a program in the place of the browser, which notes how it was called. */
export function withNotedBrowser(project: Project): WindowHost & { calls(): string[] } {
  const [folder, log] = [`${project.outside}/browser`, `${project.outside}/opened`];
  Deno.mkdirSync(folder);
  Deno.writeTextFileSync(log, "");
  Deno.writeTextFileSync(`${folder}/google-chrome`, `#!/bin/sh\necho "$@" >> '${log}'\n`, { mode: 0o755 });
  project.env.PATH = `${folder}:${project.env.PATH}`;
  return { calls: () => Deno.readTextFileSync(log).split("\n").slice(0, -1), ...windowHostOf(project) };
}

/** Ends the process that `gil monitor --window` left behind for this project's user. */
export function windowHostOf({ home }: Project): WindowHost {
  const pid = () => JSON.parse(Deno.readTextFileSync(`${home}/.local/state/gil/monitor/window.json`)).pid;
  return { pid, [Symbol.dispose]: () => Deno.kill(pid()) };
}
