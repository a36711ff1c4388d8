/** The one process behind a user's Monitor window. It ends soon after the window is closed. */
import * as v from "valibot";
import { oneAtATime } from "../../../plumbing/base/async.ts";
import { tryLock } from "../../../plumbing/store/lock.ts";
import { bare, bodyOf, json } from "./http.ts";
import { monitorFolder, projectId } from "./known-projects.ts";
import { openBrowser } from "./launchers.ts";
import { ProjectVariables } from "./project-variables.ts";
import { GRACE_MS, secret } from "./rights.ts";
import { MonitorServer } from "./server.ts";
import type { HostAddress, OpenedWindow } from "./window.ts";

const BROWSER_PATIENCE_MS = 40_000;
/** How long a window gets to show itself: one that is known to be there, and one that may be between two requests. */
const SUMMONS_MS = { attended: 15_000, unattended: 2000 };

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
  readonly #unwanted = Promise.withResolvers<void>();
  readonly #variables = new ProjectVariables();
  readonly #inTurn = oneAtATime();
  #idleTimer: ReturnType<typeof setTimeout> | undefined;
  #summons: { project: string; obeyed: () => void } | undefined;

  constructor(root: string) {
    this.server = new MonitorServer(root, {
      showsAll: true,
      onAsked: (project, hasRight) => this.#asked(project, hasRight),
      approving: (place, move) => this.#variables.use(place, move),
    });
    this.#stayAlive();
  }

  get unwanted(): Promise<void> {
    return this.#unwanted.promise;
  }

  /** One at a time, so that two callers get one window. */
  async open(request: Request): Promise<Response> {
    const opening = await bodyOf(request, OPENING);
    if (!opening) return bare(400);
    this.#variables.note(opening.root, opening.env);
    return json(await this.#inTurn(() => this.#show(opening.root, opening.env)));
  }

  #stayAlive(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(this.#unwanted.resolve, GRACE_MS);
  }

  #asked(project: string, hasRight: boolean): string | undefined {
    this.#stayAlive();
    if (!hasRight || !this.#summons) return undefined;
    if (this.#summons.project !== project) return this.#summons.project;
    this.#summons.obeyed();
  }

  async #show(root: string, env: Record<string, string>): Promise<OpenedWindow | null> {
    this.#stayAlive();
    const url = this.server.addressOf(root);
    if (await this.#summon(projectId(root))) return { url, reused: true };
    return await this.#launch(url, env) ? { url, reused: false } : null;
  }

  async #summon(project: string): Promise<boolean> {
    const { rights, changes } = this.server;
    if (!rights.areHeld) return false;
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#summons = { project, obeyed: resolve };
    changes.announce();
    const isOpen = await within(SUMMONS_MS[rights.areAttended ? "attended" : "unattended"], promise);
    this.#summons = undefined;
    return isOpen;
  }

  /** Anyone can read a process's arguments, so the browser's are only a ticket, which its first request uses up. */
  async #launch(url: string, env: Record<string, string>): Promise<boolean> {
    const { routes, rights, origin } = this.server;
    const ticket = `/${secret()}`;
    using key = rights.issueKey();
    routes.set(`GET ${ticket}`, () => {
      routes.delete(`GET ${ticket}`);
      return bare(303, { location: `${url}#${key.text}` });
    });
    const isOpen = await openBrowser(origin + ticket, env, within(BROWSER_PATIENCE_MS, key.used));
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
  await host.unwanted;
  Deno.removeSync(monitorFolder("window.json"));
}
