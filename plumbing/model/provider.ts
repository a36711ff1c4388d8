import { formatDuration } from "../base/duration.ts";
import type { Refusal } from "../base/refusal.ts";
import { refuse } from "./refusals.ts";

export interface Prompt {
  readonly system: string;
  readonly user: string;
}

export interface CompletionRequest {
  readonly prompt: Prompt;
  /** The JSON Schema of the reply. A provider may ignore it, so the caller validates. */
  readonly schema: object;
  readonly replyTokens: number;
  readonly signal?: AbortSignal;
}

export interface Tokens {
  readonly prompt: number;
  readonly reply: number;
}

export interface Completion {
  readonly text: string;
  /** Why the text must not be used, whatever it says. */
  readonly defect?: string;
  readonly tokens: Tokens;
}

/** A model, somewhere. Every failure is thrown as a refusal. */
export interface Provider {
  readonly kind: "ollama" | "external-api" | "codex";
  readonly model: string;
  /** Where prompts go, with no credentials in it. */
  readonly destination: string;
  /** How many tokens a prompt and its reply may have together. */
  contextTokens(signal?: AbortSignal): Promise<number>;
  complete(request: CompletionRequest): Promise<Completion>;
}

export interface Limits {
  readonly numCtx: number;
  readonly timeoutMs: number;
}

export const CUT_SHORT = "It was cut short at the length limit. Say it in fewer words";

export function messagesOf({ system, user }: Prompt): { role: string; content: string }[] {
  return [{ role: "system", content: system }, { role: "user", content: user }];
}

export function promptTooLong(detail: string): Refusal {
  return refuse(
    "prompt-too-long",
    `The prompt does not fit the model's context: ${detail}.`,
    "Give a larger --num-ctx, choose a model with a longer context, or ask in fewer words.",
  );
}

/** Gives `work` a signal that ends it at the time limit, or when the caller's own does. */
export async function withTimeout<Result>(
  { model, timeoutMs }: { readonly model: string; readonly timeoutMs: number },
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  try {
    return await work(outer ? AbortSignal.any([outer, deadline.signal]) : deadline.signal);
  } catch (error) {
    outer?.throwIfAborted();
    if (!deadline.signal.aborted) throw error;
    throw refuse(
      "model-timeout",
      `The model ${model} did not finish its reply within ${formatDuration(timeoutMs)}.`,
      "Give a larger --timeout-seconds, or choose a smaller model.",
    );
  } finally {
    clearTimeout(timer);
    // Closes a reply that was left half read.
    deadline.abort();
  }
}
