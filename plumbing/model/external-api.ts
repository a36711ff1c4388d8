import * as v from "valibot";
import { messageOf } from "../base/failure.ts";
import { parseJson } from "../base/json-input.ts";
import { Refusal } from "../base/refusal.ts";
import { HttpFailure, requestJson, shownAddress, Unreachable } from "./http.ts";
import {
  type Completion,
  type CompletionRequest,
  CUT_SHORT,
  type Limits,
  messagesOf,
  promptTooLong,
  type Provider,
  withTimeout,
} from "./provider.ts";
import { refuse } from "./refusals.ts";

const KEY_VARIABLE = "GIL_EXTERNAL_API_KEY";

export interface ExternalApiSettings extends Limits {
  readonly model: string;
  readonly address: URL;
}

const Choice = v.object({
  message: v.object({ content: v.nullish(v.string(), "") }),
  finish_reason: v.nullish(v.string()),
});
const Count = v.nullish(v.number(), 0);
const ChatCompletion = v.object({
  choices: v.tuple([Choice]),
  usage: v.nullish(v.object({ prompt_tokens: Count, completion_tokens: Count }), {}),
});

/** A server with OpenAI's Chat Completions API. */
export class ExternalApiProvider implements Provider {
  readonly kind = "external-api";
  readonly model: string;
  readonly destination: string;

  constructor(private readonly settings: ExternalApiSettings) {
    this.model = settings.model;
    this.destination = shownAddress(settings.address);
  }

  contextTokens(): Promise<number> {
    return Promise.resolve(this.settings.numCtx);
  }

  async complete(request: CompletionRequest): Promise<Completion> {
    try {
      const body = await withTimeout(this.settings, request.signal, (stop) => this.#post(request, stop));
      const { choices: [{ message, finish_reason }], usage } = parseJson(body, ChatCompletion);
      const tokens = { prompt: usage.prompt_tokens, reply: usage.completion_tokens };
      return { text: message.content, tokens, defect: finish_reason === "length" ? CUT_SHORT : undefined };
    } catch (error) {
      request.signal?.throwIfAborted();
      throw error instanceof Refusal ? error : this.#explain(error);
    }
  }

  /** No temperature and no length limit are sent: servers and models disagree on which of those they accept. */
  async #post({ prompt, schema }: CompletionRequest, signal: AbortSignal): Promise<string> {
    const key = Deno.env.get(KEY_VARIABLE)?.trim() ?? "";
    if (!/^[!-~]*$/.test(key)) throw this.#notAuthorized("the key has a space, or a character that is not ASCII");
    const url = new URL(this.settings.address);
    url.pathname = `${url.pathname.replace(/\/+$/, "")}/chat/completions`;
    const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
    const body = JSON.stringify({
      model: this.model,
      messages: messagesOf(prompt),
      response_format: { type: "json_schema", json_schema: { name: "reply", schema } },
    });
    return await (await requestJson(url, { method: "POST", headers, body, signal }, [key])).text();
  }

  #notAuthorized(detail: string): Refusal {
    return refuse(
      "not-authorized",
      `gil is not authorized at ${this.destination}: ${detail}.`,
      `Put the key in the environment variable ${KEY_VARIABLE}.`,
    );
  }

  #explain(error: unknown): Refusal {
    const status = error instanceof HttpFailure ? error.status : undefined;
    const detail = messageOf(error);
    const where = this.destination;
    const checkFlags = "Check --external-api-base-url, which usually ends in /v1, and --external-api-model.";
    if (error instanceof Unreachable) {
      return refuse("no-model-server", `Nothing answers at ${where}: ${detail}.`, checkFlags);
    }
    if (status === 401 || status === 403) return this.#notAuthorized(detail);
    if (status === 404) return refuse("no-model", `${where} has no model ${this.model}: ${detail}.`, checkFlags);
    if (status === 429 || status === 503) {
      return refuse("model-busy", `${where} takes no more requests now: ${detail}.`, "Run the command again later.");
    }
    if (/context (length|size|window)/i.test(detail)) return promptTooLong(detail);
    return refuse("model-failed", `${where} gave no chat completion: ${detail}.`, checkFlags);
  }
}
