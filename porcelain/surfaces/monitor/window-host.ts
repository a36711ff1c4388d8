/** The one process behind a user's Monitor window. It ends soon after the window is closed. */
import * as v from "valibot";
import { oneAtATime } from "../../../plumbing/base/async.ts";
import { tryLock } from "../../../plumbing/store/lock.ts";
import { GRACE_MS, secret } from "./approval-tokens.ts";
import { bare, bodyOf, json } from "./http.ts";
import { monitorFolder, projectId } from "./known-projects.ts";
import { openBrowser } from "./open-browser.ts";
import { ProjectEnvironment } from "./project-environment.ts";
import { MonitorServer } from "./server.ts";
import type { HostAddress, OpenedWindow } from "./window.ts";

const BROWSER_TIMEOUT_MS = 40_000;
/** How long a window gets to show itself: one that is known to be there, and one that may be between two requests. */
const SWITCH_TIMEOUT_MS = { polling: 15_000, betweenPolls: 2000 };

/** The caller's environment says which screen the person is at, and is the one for its project's checks. */
const OPENING = v.object({ root: v.string(), env: v.record(v.string(), v.string()) });

async function within(milliseconds: number, event: Promise<void>): Promise<boolean> {
  const late = Promise.withResolvers<boolean>();
  const timer = setTimeout(() => late.resolve(false), milliseconds);
  const isInTime = await Promise.race([event.then(() => true), late.promise]);
  clearTimeout(timer);
  return isInTime;
}

class WindowHost {
  readonly server: MonitorServer;
  readonly #idle = Promise.withResolvers<void>();
  readonly #variables = new ProjectEnvironment();
  readonly #serially = oneAtATime();
  #idleTimer: ReturnType<typeof setTimeout> | undefined;
  #switchRequest: { project: string; onSwitched: () => void } | undefined;

  constructor(root: string) {
    this.server = new MonitorServer(root, {
      showsAll: true,
      onAsked: (project, hasToken) => this.#asked(project, hasToken),
      approving: (place, move) => this.#variables.use(place, move),
    });
    this.#stayAlive();
  }

  get idle(): Promise<void> {
    return this.#idle.promise;
  }

  /** One at a time, so that two callers get one window. */
  async open(request: Request): Promise<Response> {
    const opening = await bodyOf(request, OPENING);
    if (!opening) return bare(400);
    this.#variables.note(opening.root, opening.env);
    return json(await this.#serially(() => this.#show(opening.root, opening.env)));
  }

  #stayAlive(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(this.#idle.resolve, GRACE_MS);
  }

  #asked(project: string, hasToken: boolean): string | undefined {
    this.#stayAlive();
    if (!hasToken || !this.#switchRequest) return undefined;
    if (this.#switchRequest.project !== project) return this.#switchRequest.project;
    this.#switchRequest.onSwitched();
  }

  async #show(root: string, env: Record<string, string>): Promise<OpenedWindow | null> {
    this.#stayAlive();
    const url = this.server.addressOf(root);
    if (await this.#switchTo(projectId(root))) return { url, reused: true };
    return await this.#launch(url, env) ? { url, reused: false } : null;
  }

  async #switchTo(project: string): Promise<boolean> {
    const { tokens, changes } = this.server;
    if (!tokens.areHeld) return false;
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#switchRequest = { project, onSwitched: resolve };
    changes.announce();
    const isOpen = await within(SWITCH_TIMEOUT_MS[tokens.arePolling ? "polling" : "betweenPolls"], promise);
    this.#switchRequest = undefined;
    return isOpen;
  }

  /** Anyone can read a process's arguments, so the browser's are only a ticket, which its first request uses up. */
  async #launch(url: string, env: Record<string, string>): Promise<boolean> {
    const { routes, tokens, origin } = this.server;
    const ticket = `/${secret()}`;
    using key = tokens.issueKey();
    routes.set(`GET ${ticket}`, () => {
      routes.delete(`GET ${ticket}`);
      return bare(303, { location: `${url}#${key.text}` });
    });
    const isOpen = await openBrowser(origin + ticket, env, within(BROWSER_TIMEOUT_MS, key.used));
    routes.delete(`GET ${ticket}`);
    return isOpen;
  }
}

/** Serves until no page has asked for a while. Returns at once if another process is the host. */
export async function hostWindow(root: string): Promise<void> {
  Deno.mkdirSync(monitorFolder(), { recursive: true, mode: 0o700 });
  using lock = tryLock(monitorFolder("window.lock"));
  if (!lock) return;
  const host = new WindowHost(root);
  await using server = host.server;

  const address: HostAddress = { origin: server.origin, path: `/${secret()}`, pid: Deno.pid };
  server.routes.set(`POST ${address.path}`, (request) => host.open(request));
  Deno.writeTextFileSync(monitorFolder("window.json"), JSON.stringify(address), { mode: 0o600 });
  await host.idle;
  Deno.removeSync(monitorFolder("window.json"));
}
