import { encode } from "../../../plumbing/base/text.ts";
import { append } from "../../../plumbing/journal/append.ts";
import { callNode, type Node, REPLY_SHARE } from "../../../plumbing/model/nodes/node.ts";
import type { NodeInput, ViewRecord } from "../../../plumbing/model/nodes/prompt.ts";
import type { Provider, Tokens } from "../../../plumbing/model/provider.ts";
import { type Attempt, promptBudget } from "../../../plumbing/model/structured-call.ts";
import { putBytes, writeObjects } from "../../../plumbing/store/object-writer.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { oneLine } from "../../view/prose.ts";
import { type Attached, type EventData, type NodeName, type TurnEvent, TURNS } from "./events.ts";
import { QuotedFiles } from "./quoted-files.ts";
import { earlierRecords, eventsOfTurn, questionOf, recordOf, turnCount } from "./turn-records.ts";

const EARLIER_CHARACTERS = 8000;
const PREVIOUS_QUESTION_SHOWN = 500;
/** About what the rules and a node's role take. */
const FIXED_BYTES = 1500;

const ACTIVITIES: Record<NodeName, string> = {
  "gather": "1/4 Gathering evidence",
  "review-evidence": "2/4 Reviewing the evidence",
  "answer": "3/4 Answering",
  "review-answer": "4/4 Reviewing the answer",
};

export interface TurnRequest {
  readonly question: string;
  readonly provider: Provider;
  readonly thorough: boolean;
  readonly signal?: AbortSignal;
}

/** One question's journal stream, the view that it adds up to, and the only way to call a model within it. */
export class Turn {
  readonly name: string;
  readonly start: number;
  /** How many bytes of records a prompt can hold. Known after `anchor`. */
  room = 0;
  modelCalls = 0;
  tokens: Tokens = { prompt: 0, reply: 0 };
  /** The records that some prompt had no room for. */
  readonly leftOut = new Set<number>();
  readonly #number: number;
  readonly #records: ViewRecord[] = [];
  /** The store declines text that was once forgotten, and this turn must still be able to show it. */
  readonly #texts = new Map<string, string>();
  #quoted = new QuotedFiles();
  #previousQuestion?: string;

  constructor(readonly store: Store, readonly request: TurnRequest) {
    const { question, thorough, provider: { kind, model, destination } } = request;
    // Two questions asked at once must not take the same number.
    [this.#number, this.start] = store.db.write(() => {
      const number = turnCount(store) + 1;
      const [asked] = append(store, { ...TURNS, name: TURNS.name + number }, [
        { type: "question.asked", data: { question } },
        { type: "turn.started", data: { kind, model, destination, thorough } },
      ]);
      return [number, asked.seq];
    });
    this.name = TURNS.name + this.#number;
  }

  /** An external provider is told nothing of what went before. */
  get seesHistory(): boolean {
    return this.request.provider.kind === "ollama";
  }

  /** Fixes the earlier records that this turn starts from. */
  async anchor(): Promise<void> {
    const contextTokens = await this.request.provider.contextTokens(this.request.signal);
    this.room = promptBudget(contextTokens, REPLY_SHARE) - FIXED_BYTES;
    if (this.seesHistory) {
      const records = earlierRecords(this.store, this.#number, Math.min(EARLIER_CHARACTERS, this.room / 4));
      this.#records.push(...records);
      this.#quoted = new QuotedFiles(records);
      this.#previousQuestion = questionOf(eventsOfTurn(this.store, this.#number - 1));
    }
    this.record("view.anchored", { anchor: this.#records.at(0)?.seq ?? this.start, contextTokens });
  }

  /** The previous question, unless to tell it would be to tell this one. */
  get nodeInput(): NodeInput {
    const [previous, present] = [this.#previousQuestion, this.request.question].map((text) => oneLine(text));
    const isShown = previous !== "" && !previous.toLowerCase().includes(present.toLowerCase());
    const previousQuestion = isShown ? oneLine(previous, PREVIOUS_QUESTION_SHOWN) : undefined;
    return { records: this.#records, turnStart: this.start, previousQuestion };
  }

  /** Journals an event, and returns its sequence number. */
  record<Type extends keyof EventData>(type: Type, data: EventData[Type]): number {
    const objects = "text" in data ? [data.text] : [];
    const [event] = append(this.store, { ...TURNS, name: this.name }, [{ type, data, objects } as TurnEvent]);
    const record = recordOf(event, ({ text }) => this.#texts.get(text));
    if (record) this.#records.push(record);
    return event.seq;
  }

  /** Stores text for an event. Without `paths` it is a model's, which may repeat what the model has seen. */
  attach(text: string, paths?: readonly string[]): Attached {
    this.#quoted.add(paths ?? []);
    return this.#keep(text, paths ? [...new Set(paths)] : this.#quoted.inReply(text));
  }

  call<Input extends NodeInput, Reply>(node: Node<Input, Reply>, input: Omit<Input, keyof NodeInput>): Promise<Reply> {
    const { provider, signal } = this.request;
    const name = node.name as NodeName;
    this.store.place.progress?.(`${ACTIVITIES[name]} with ${provider.model} (call ${this.modelCalls + 1})`);
    return callNode(provider, node, { ...this.nodeInput, ...input } as Input, {
      signal,
      onAttempt: (attempt, leftOut) => this.#count(name, attempt, leftOut),
    });
  }

  #count(node: NodeName, { prompt, text, problem, tokens }: Attempt, leftOut: readonly number[]): void {
    this.modelCalls++;
    this.tokens = { prompt: this.tokens.prompt + tokens.prompt, reply: this.tokens.reply + tokens.reply };
    leftOut.forEach((seq) => this.leftOut.add(seq));
    this.record("model.called", { node, tokens, accepted: problem === undefined, leftOut });
    const exchange = JSON.stringify({ prompt, response: text, problem });
    this.record("model.exchanged", { node, ...this.#keep(exchange, this.#quoted.inPrompt()) });
  }

  #keep(text: string, quotes: readonly string[]): Attached {
    const id = writeObjects(this.store.db, (writer) => putBytes(writer, encode(text)));
    this.#texts.set(id, text);
    return { text: id, quotes };
  }
}
