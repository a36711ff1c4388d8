import * as v from "valibot";
import { asRefusal } from "../../../plumbing/base/failure.ts";
import type { Place } from "../../../plumbing/store/store.ts";
import { makeMove } from "../../workflows/experiment/driver.ts";
import HTTP from "./browser/http.js" with { type: "text" };
import LIVE from "./browser/live.js" with { type: "text" };
import { Changes } from "./changes.ts";
import { type Frame, nextFrame, type Viewer } from "./frames.ts";
import { bare, bodyOf, type Handler, html, json, jsonLater, listen } from "./http.ts";
import { knownProjects, projectId } from "./known-projects.ts";
import { LiveProject } from "./live-project.ts";
import { policyFor, renderDocument } from "./page/document.tsx";
import { ProjectList } from "./project-list.ts";
import { Rights, secret } from "./rights.ts";
import type { Words } from "./words/english.ts";
import { wordsFor } from "./words/language.ts";
import { refusalWords } from "./words/wording.ts";

const SCRIPT = LIVE + HTTP;
const RIGHT_HEADER = "gil-right";

const EXCHANGE = v.object({ key: v.string() });
const ANSWER = v.object({ approved: v.boolean(), digest: v.string(), comment: v.string() });

function wordsOf({ headers }: Request): Words {
  return wordsFor(headers.get("accept-language"));
}

export interface ServerOptions {
  /** Whether the page can switch to the user's other projects. */
  readonly showsAll?: boolean;
  /** Told of each request for news. If it names a project, the page goes there. */
  readonly onAsked?: (project: string, hasRight: boolean) => string | undefined;
  /** Makes the move of an approval, which may run checks. */
  readonly approving?: (place: Place, move: () => Promise<unknown>) => Promise<unknown>;
}

/** The live page, under a path that is the capability to read it. */
export class MonitorServer implements AsyncDisposable {
  readonly routes: Map<string, Handler> = new Map();
  readonly rights: Rights = new Rights();
  readonly changes: Changes = new Changes();
  readonly origin: string;
  readonly finished: Promise<void>;
  readonly #path = `/${secret()}/`;
  readonly #projects = new Map<string, LiveProject>();
  readonly #resources = new AsyncDisposableStack();
  readonly #neighbourhood: ProjectList | undefined;

  constructor(private readonly root: string, private readonly options: ServerOptions = {}) {
    this.#resources.use(this.rights);
    this.#neighbourhood = options.showsAll ? this.#resources.use(new ProjectList(this.changes)) : undefined;
    this.#add(root);
    this.#route("GET", "", (request, _url, project) => this.#page(request, project));
    this.#route(
      "GET",
      "frame",
      (request, url, project) => jsonLater((gone) => this.#frame(request, url, project, gone)),
    );
    this.#route("POST", "right", (request) => this.#exchange(request));
    this.#route("POST", "answer", (request, _url, project) => this.#answer(request, project));

    const { origin, server } = listen(this.routes);
    this.#resources.use(server);
    [this.origin, this.finished] = [origin, server.finished];
  }

  /** Makes a project reachable, and gives the address at which it can be read. */
  addressOf(root: string): string {
    this.#add(root);
    return this.origin + this.#path + (this.options.showsAll ? `?project=${projectId(root)}` : "");
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.changes.announce();
    return this.#resources.disposeAsync();
  }

  #add(root: string): void {
    const id = projectId(root);
    if (!this.#projects.has(id)) this.#projects.set(id, this.#resources.use(new LiveProject(root, this.changes)));
  }

  #route(
    method: string,
    name: string,
    handle: (request: Request, url: URL, project: LiveProject) => ReturnType<Handler>,
  ): void {
    this.routes.set(`${method} ${this.#path}${name}`, (request, url) => {
      const id = url.searchParams.get("project") ?? projectId(this.root);
      if (this.options.showsAll && !this.#projects.has(id)) knownProjects().forEach((root) => this.#add(root));
      const project = this.#projects.get(id);
      return project ? handle(request, url, project) : bare(404);
    });
  }

  #frameFor(request: Request, project: LiveProject, shown: Omit<Viewer, "words">): Promise<Frame> {
    const words = wordsOf(request);
    const neighbours = () => this.#neighbourhood?.around(project.root) ?? [];
    this.#neighbourhood?.keepWatching();
    return nextFrame(project, this.changes, { ...shown, words, neighbours });
  }

  async #page(request: Request, project: LiveProject): Promise<Response> {
    const words = wordsOf(request);
    const frame = await this.#frameFor(request, project, { since: null, unfolded: null, answering: "elsewhere" });
    const { title = words.title, body = "" } = frame;
    return html(renderDocument({ words, title, body, script: SCRIPT }), policyFor(SCRIPT));
  }

  async #frame(
    request: Request,
    { searchParams }: URL,
    project: LiveProject,
    gone: AbortSignal,
  ): Promise<Frame | { goTo: string }> {
    using attendance = this.rights.attend(request.headers.get(RIGHT_HEADER));
    const goTo = this.options.onAsked?.(projectId(project.root), attendance !== undefined);
    if (goTo) return { goTo };
    const [since, unfolded] = [searchParams.get("since"), searchParams.get("unfolded")];
    return await this.#frameFor(request, project, {
      since,
      unfolded,
      gone,
      answering: attendance ? "here" : "elsewhere",
    });
  }

  async #exchange(request: Request): Promise<Response> {
    const body = await bodyOf(request, EXCHANGE);
    const right = body && this.rights.exchange(body.key);
    return right ? json({ right }) : bare(403);
  }

  async #answer(request: Request, { place }: LiveProject): Promise<Response> {
    using attendance = this.rights.attend(request.headers.get(RIGHT_HEADER));
    if (!attendance) return bare(403);
    const given = await bodyOf(request, ANSWER);
    if (!given) return bare(400);
    try {
      const comment = given.comment.trim().toWellFormed() || undefined;
      const move = () => makeMove(place, { kind: "answer", answer: { ...given, comment, channel: "monitor" } });
      const { approving } = this.options;
      await (given.approved && approving ? approving(place, move) : move());
      return json({});
    } catch (thrown) {
      const error = asRefusal(thrown);
      return json({ error, told: refusalWords(error, wordsOf(request)) }, 409);
    }
  }
}
