import { pathFrom } from "../../../plumbing/base/files.ts";
import {
  CALLS_A_ROUND,
  GATHER,
  type GatherInput,
  type GatherReply,
  type Keep,
  type ReadCall,
  TOOL_NAMES,
} from "../../../plumbing/model/nodes/gather.ts";
import type { Retained } from "./citations.ts";
import { namedFiles } from "./named-files.ts";
import type { ProjectFiles } from "./project-files.ts";
import {
  isClaim,
  numbered,
  pathsIn,
  renderChunks,
  renderPassages,
  type Result,
  select,
  sizeOfPassages,
} from "./tool-results.ts";
import { keyOf, runTool, type ToolContext } from "./tools.ts";
import type { Turn } from "./turn.ts";

const LARGEST_RESULT = 12_000;
/** Choosing a part of a result this small would cost more than keeping all of it. */
const SMALL_RESULT = 2000;
const FULL: Keep = { mode: "full" };
const REPEATED = "that call was already made in this turn";

interface RecordedResult extends Result {
  readonly seq: number;
}

/** What a turn has looked up and retained. Node 1 chooses, and everything here is done by code. */
export class Evidence {
  readonly retained: Retained[] = [];
  readonly summaries: string[] = [];
  /** How many calls have worked. */
  successes = 0;
  readonly #context: ToolContext;
  readonly #made = new Set<string>();
  /** Results that node 1 has yet to see. */
  readonly #unseen: RecordedResult[] = [];
  /** The results of this round that had text, and whether any of it was kept. */
  #round = { results: [] as RecordedResult[], hasKept: false };
  #hasForcedKeep = false;

  constructor(private readonly turn: Turn, files: ProjectFiles) {
    const room = Math.min(LARGEST_RESULT, Math.floor(turn.room / 2));
    this.#context = { store: turn.store, files, room, seesHistory: turn.seesHistory };
  }

  /** Reads the files that the question names. True if there are some, and all of them were retained whole. */
  async readNamedFiles(): Promise<boolean> {
    const { store, request, room } = this.turn;
    const here = pathFrom(store.root, store.place.folder);
    const { paths, isComplete } = namedFiles(this.#context.files, request.question, here);
    let [isCovered, free] = [isComplete && paths.length > 0, room / 2];
    for (const path of paths) {
      const called = await this.#call({ tool: "read", path }, "code");
      const size = sizeOfPassages(called.passages);
      const isKept = called.isWhole === true && size <= free;
      if (isKept) free -= size;
      this.#take(called, isKept);
      isCovered &&= isKept;
    }
    return isCovered;
  }

  /** One round: up to three calls, with a choice of what to keep after each. */
  async gather(): Promise<void> {
    const { seesHistory, request } = this.turn;
    const tools = TOOL_NAMES.filter((tool) => seesHistory || tool !== "history");
    while (this.#unseen.length > 1) await this.#chooseKeepAndNext([]);

    for (let calls = 0; calls < CALLS_A_ROUND; calls++) {
      const { next } = await this.#chooseKeepAndNext(tools);
      if (!next || next.tool === "done") break;
      const called = await this.#call(next, "model");
      this.#take(called, !request.thorough && sizeOfPassages(called.passages) <= SMALL_RESULT);
    }
    if (this.#unseen.length > 0) await this.#chooseKeepAndNext([]);
    await this.#keepAtLeastOne();
    this.#round = { results: [], hasKept: false };
  }

  async #ask(input: Omit<GatherInput, "question" | "records" | "turnStart">): Promise<GatherReply> {
    const reply = await this.turn.call(GATHER, { question: this.turn.request.question, ...input });
    this.turn.record("gather.replied", this.turn.attach(JSON.stringify(reply)));
    return reply;
  }

  async #chooseKeepAndNext(tools: GatherInput["tools"]): Promise<GatherReply> {
    const shown = this.#unseen.shift();
    const reply = await this.#ask({ tools, result: shown && `Of #${shown.seq}:\n${renderChunks(shown.passages)}` });
    if (shown) this.#retain(shown, reply.keep!);
    return reply;
  }

  async #keepAtLeastOne(): Promise<void> {
    const { results, hasKept } = this.#round;
    if (hasKept || results.length === 0 || this.#hasForcedKeep) return;
    this.#hasForcedKeep = true;
    const { call, keep } = await this.#ask({ tools: [], omitted: results.map(({ seq }) => seq) });
    const chosen = results.find(({ seq }) => seq === call)!;
    this.#retain(chosen, select(chosen.passages, keep!).length > 0 ? keep! : FULL);
  }

  async #call(call: ReadCall, by: "code" | "model"): Promise<RecordedResult> {
    const { turn } = this;
    const key = keyOf(this.#context, call);
    turn.store.place.progress?.(`1/4 Gathering evidence: ${call.tool}`);
    const result = this.#made.has(key)
      ? { ok: false, summary: `${call.tool} blocked: ${REPEATED}`, passages: [] }
      : await runTool(this.#context, call);
    this.#made.add(key);

    const { ok, passages } = result;
    // Node 4 is shown what was searched for, and must not learn the question that way.
    const isQuestion = call.tool === "search" && call.text.toLowerCase().includes(turn.request.question.toLowerCase());
    const summary = isQuestion ? result.summary.replace(JSON.stringify(call.text.trim()), "the text") : result.summary;
    const seq = turn.record("tool.called", { by, ok, summary });
    if (passages.length > 0) turn.record("tool.returned", turn.attach(renderChunks(passages), pathsIn(passages)));
    this.summaries.push(summary);
    if (ok) this.successes++;
    // That a search found nothing can be cited too.
    this.retained.push({ record: seq, source: { kind: "listing" }, lines: numbered([summary]), isSummary: true });
    return { ...result, summary, seq };
  }

  #take(called: RecordedResult, isKeptWhole: boolean): void {
    if (called.passages.length === 0) return;
    this.#round.results.push(called);
    if (isKeptWhole) this.#retain(called, FULL);
    else this.#unseen.push(called);
  }

  /** Someone's words stay a claim when they are looked up, so that no reviewer is shown them. */
  #retain({ seq: call, passages }: RecordedResult, keep: Keep): void {
    const kinds = Map.groupBy(select(passages, keep), (each) => (isClaim(each) ? "claims.retained" : "text.retained"));
    for (const [type, kept] of kinds) {
      const record = this.turn.record(type, { call, ...this.turn.attach(renderPassages(kept), pathsIn(kept)) });
      this.retained.push(...kept.map((passage) => ({ ...passage, record })));
      this.#round.hasKept = true;
    }
  }
}
