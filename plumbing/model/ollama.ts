import { type ChatRequest, type ChatResponse, Ollama } from "ollama";
import { messageOf } from "../base/failure.ts";
import { Refusal } from "../base/refusal.ts";
import { listSome, shellWord } from "../base/text.ts";
import { HttpFailure, parseAddress, requestJson, shownAddress, Unreachable } from "./http.ts";
import {
  type Completion,
  type CompletionRequest,
  CUT_SHORT,
  type Limits,
  messagesOf,
  type Prompt,
  promptTooLong,
  type Provider,
  withTimeout,
} from "./provider.ts";
import { refuse } from "./refusals.ts";

const DEFAULT_PORT = 11434;
const TEMPERATURE = 0.2;
const PROBE_MS = 2000;
const MODELS_LISTED = 20;
const CLOUD_TAG = /:(.*-)?cloud$/i;
const CLOUD_HOST = /(^|\.)ollama\.com\.?$/;
/** Each of Ollama's engines has its own words for it. */
const TOO_LONG = /(exceeds|longer than) the .{0,20}context/;
/** What the client throws for a stream that ends in good order with no last part. */
const UNFINISHED = /^Did not receive done/;
const REPEATED = "It repeated one token until the server ended it";
/** This release leaves the part of a prompt that it had cached out of its count. */
const MISCOUNTING_VERSION = "0.30.0";
/** A server listens on these, and Windows cannot connect to them. */
const LOOPBACK_FOR: Record<string, string> = { "0.0.0.0": "127.0.0.1", "[::]": "[::1]" };

export interface OllamaSettings extends Limits {
  readonly model: string;
  readonly address: URL;
  /** In seconds. */
  readonly keepAlive: number;
  readonly seed?: number;
}

function withDefaults(text: string): string {
  const bracketed = text.replace(/^[\da-f]*:[\da-f]*:[\da-f:]*(?=\/|$)/i, "[$&]");
  const [, host, port = `:${DEFAULT_PORT}`, path = ""] = /^([^/]*?)(:\d+)?(\/.*)?$/s.exec(bracketed)!;
  return `http://${host || "127.0.0.1"}${port}${path}`;
}

/** The given address, else `OLLAMA_HOST`. As for Ollama itself, the scheme, the host or the port may be left out. */
export function ollamaAddress(given?: string): URL {
  const origin = given === undefined ? "OLLAMA_HOST" : "--base-url";
  const text = (given ?? Deno.env.get("OLLAMA_HOST") ?? "").trim().replace(/^["']|["']$/g, "");
  const address = parseAddress(text.includes("://") ? text : withDefaults(text), origin);
  address.hostname = LOOPBACK_FOR[address.hostname] ?? address.hostname;
  return address;
}

/** The package has no timeout and logs some failures to standard output, so it gets a `fetch` that deals with both. */
function clientOf(address: URL, signal: AbortSignal): Ollama {
  return new Ollama({
    host: address.href,
    fetch: (url, init) => requestJson(new URL(String(url)), { ...init, signal }),
  });
}

export type OllamaState =
  | { readonly address: string; readonly answers: true; readonly models: readonly string[] }
  | { readonly address: string; readonly answers: false; readonly cause: string };

/** Whether an Ollama server answers, and which models it has. */
export async function probeOllama(address: URL = ollamaAddress(), timeoutMs: number = PROBE_MS): Promise<OllamaState> {
  const shown = shownAddress(address);
  try {
    const { models } = await withTimeout({ model: "", timeoutMs }, undefined, (stop) => clientOf(address, stop).list());
    return { address: shown, answers: true, models: models.map(({ name }) => name).sort() };
  } catch (error) {
    return { address: shown, answers: false, cause: error instanceof Refusal ? "no answer in time" : messageOf(error) };
  }
}

/** No tokenizer makes fewer tokens than this. */
function wordsIn({ system, user }: Prompt): number {
  return `${system} ${user}`.match(/(?<!\S)[A-Za-z]/g)?.length ?? 0;
}

async function collect(parts: AsyncIterable<ChatResponse>): Promise<Completion> {
  const received: ChatResponse[] = [];
  try {
    for await (const part of parts) received.push(part);
  } catch (error) {
    if (!UNFINISHED.test(messageOf(error))) throw error;
  }
  const text = received.map(({ message }) => message?.content ?? "").join("");
  const last = received.at(-1);
  const tokens = { prompt: last?.prompt_eval_count ?? 0, reply: last?.eval_count ?? 0 };
  if (!last?.done) return { text, tokens, defect: REPEATED };
  return { text, tokens, defect: last.done_reason === "length" ? CUT_SHORT : undefined };
}

interface Capabilities {
  readonly contextTokens: number;
  /** The least thinking that the model can be set to. */
  readonly think: false | "low";
}

export class OllamaProvider implements Provider {
  readonly kind = "ollama";
  readonly model: string;
  readonly destination: string;
  #capabilities?: Capabilities;

  constructor(private readonly settings: OllamaSettings) {
    this.model = settings.model;
    this.destination = shownAddress(settings.address);
  }

  async contextTokens(signal?: AbortSignal): Promise<number> {
    return (await this.#loadCapabilities(signal)).contextTokens;
  }

  async complete({ prompt, schema, replyTokens, signal }: CompletionRequest): Promise<Completion> {
    const { model, numCtx, keepAlive, seed } = this.settings;
    const { contextTokens, think } = await this.#loadCapabilities(signal);
    const request: ChatRequest & { stream: true; truncate: false; shift: false } = {
      model,
      messages: messagesOf(prompt),
      format: schema,
      stream: true,
      think,
      truncate: false,
      shift: false,
      keep_alive: keepAlive,
      options: { num_ctx: numCtx, num_predict: replyTokens, temperature: TEMPERATURE, seed },
    };
    const completion = await this.#request(signal, async (client) => collect(await client.chat(request)));

    // An older server knows nothing of `truncate`, and cuts the prompt without a word.
    const read = completion.tokens.prompt;
    const isTooFew = read > 0 && read < wordsIn(prompt) && !await this.#miscounts(signal);
    if (isTooFew || read >= contextTokens) throw promptTooLong(`Ollama read only ${read} tokens of it`);
    return completion;
  }

  async #loadCapabilities(signal?: AbortSignal): Promise<Capabilities> {
    const { address, numCtx } = this.settings;
    if (CLOUD_TAG.test(this.model) || CLOUD_HOST.test(address.hostname)) throw this.#notLocal();
    return this.#capabilities ??= await this.#request(signal, async (client): Promise<Capabilities> => {
      const shown = await client.show({ model: this.model });
      if ("remote_host" in shown && shown.remote_host) throw this.#notLocal();
      const facts = Object.entries(shown.model_info ?? {});
      const trained = facts.find(([name]) => /^[^.]+\.context_length$/.test(name))?.[1];
      // The server silently lowers `num_ctx` to what the model was trained for.
      const contextTokens = Math.min(numCtx, Number(trained) || Infinity);
      return { contextTokens, think: /^gpt-?oss$/.test(shown.details?.family ?? "") ? "low" : false };
    });
  }

  #miscounts(signal?: AbortSignal): Promise<boolean> {
    return this.#request(signal, async (client) => {
      const told = await client.version().catch(() => undefined);
      return told?.version === MISCOUNTING_VERSION;
    });
  }

  async #request<Result>(signal: AbortSignal | undefined, work: (client: Ollama) => Promise<Result>): Promise<Result> {
    try {
      return await withTimeout(this.settings, signal, (stop) => work(clientOf(this.settings.address, stop)));
    } catch (error) {
      signal?.throwIfAborted();
      throw error instanceof Refusal ? error : await this.#explain(error);
    }
  }

  async #explain(error: unknown): Promise<Refusal> {
    const status = error instanceof HttpFailure ? error.status : undefined;
    const detail = messageOf(error);
    if (error instanceof Unreachable || status === 200) return this.#noServer(detail);
    if (status === 404) return await this.#noModel();
    if (TOO_LONG.test(detail)) return promptTooLong(`Ollama says that ${detail}`);
    if (status === 503) {
      return refuse("model-busy", `Ollama's queue is full: ${detail}.`, "Run the command again when it is less busy.");
    }
    return refuse(
      "model-failed",
      `Ollama failed while running ${this.model}: ${detail}.`,
      `See the server's log, and try the model alone: ollama run ${shellWord(this.model)}`,
    );
  }

  #notLocal(): Refusal {
    return refuse(
      "not-local",
      `${this.model} would run on another service's computers. Nothing was sent.`,
      `Choose a local model, or say that you mean it: --external-api-base-url ${this.destination}/v1 --external-api-model NAME`,
    );
  }

  #noServer(cause: string): Refusal {
    return refuse(
      "no-model-server",
      `No Ollama server answers at ${this.destination}: ${cause}.`,
      "Start one with: ollama serve. If it is elsewhere, set OLLAMA_HOST.",
    );
  }

  async #noModel(): Promise<Refusal> {
    const state = await probeOllama(this.settings.address, this.settings.timeoutMs);
    if (!state.answers) return this.#noServer(state.cause);
    const installed = state.models.length > 0 ? listSome(state.models, MODELS_LISTED) : "none";
    return refuse(
      "no-model",
      `Ollama at ${this.destination} has no model ${this.model}. Installed: ${installed}.`,
      `Choose one of those, or get it with: ollama pull ${shellWord(this.model)}`,
    );
  }
}
