import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import type * as v from "valibot";
import { messageOf } from "../base/failure.ts";
import { parseJson } from "../base/json-input.ts";
import { Refusal } from "../base/refusal.ts";
import { encode } from "../base/text.ts";
import { type Completion, type Prompt, promptTooLong, type Provider } from "./provider.ts";
import { refuse } from "./refusals.ts";

const MOST_ATTEMPTS = 3;

/** Fewer than most text has, since no tokenizer is at hand. */
const BYTES_A_TOKEN = 3;
/** For the chat template, and for the error that a second attempt is told. */
const RESERVED_BYTES = 400;
const PROBLEM_SHOWN = 240;
const SHRINKING = 0.6;
const MOST_SHRINKINGS = 2;
const FENCED = /^\s*```(?:json)?\s*([^]*?)```\s*$/;

export interface Attempt extends Completion {
  readonly prompt: Prompt;
  /** Why the reply was not accepted. */
  readonly problem?: string;
}

export interface StructuredCall<Reply> {
  /** Limits of size belong in `v.check`, which stays out of the JSON Schema: a large one crashes Ollama's grammar. */
  readonly schema: v.GenericSchema<unknown, Reply>;
  /** A narrower schema to steer the model with. A reply is held to `schema` alone. */
  readonly narrowSchema?: v.GenericSchema;
  /** The part of the context that is kept for the reply. */
  readonly replyShare: number;
  /** The prompt, within `room` bytes if it can be. It must hold `format`: some models ignore the server's schema. */
  compose(room: number, format: string): Prompt;
  readonly signal?: AbortSignal;
  /** Told of every reply, whether or not it was accepted. */
  onAttempt?(attempt: Attempt): void;
}

export function sizeOf(text: string): number {
  return encode(text).length;
}

/** About how many bytes a prompt may have. */
export function promptBudget(contextTokens: number, replyShare: number): number {
  return Math.floor(contextTokens * (1 - replyShare)) * BYTES_A_TOKEN - RESERVED_BYTES;
}

/** A JSON Schema as one would write it for a reader, in about a third of the tokens. */
function shapeOf(schema: JsonSchema): string {
  const describe = (part: unknown): string => shapeOf(part as JsonSchema);
  if (schema.anyOf) return schema.anyOf.map(describe).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.type === "array") return `[${describe(schema.items)}]`;
  if (schema.type !== "object") return String(schema.type);
  const fields = Object.entries(schema.properties ?? {}).map(([name, field]) =>
    `"${name}"${schema.required?.includes(name) ? "" : "?"}: ${describe(field)}`
  );
  return `{${fields.join(", ")}}`;
}

/** The context is budgeted by estimate. If the server finds the prompt too long all the same, more is left out. */
async function completeWithin<Reply>(
  provider: Provider,
  { schema: accepted, narrowSchema = accepted, replyShare, compose, signal }: StructuredCall<Reply>,
  correction: string,
): Promise<Attempt> {
  const { $schema: _draft, ...schema } = toJsonSchema(narrowSchema, { ignoreActions: ["check"] });
  const format = `Reply with JSON alone, in this shape: ${shapeOf(schema)}`;
  const context = await provider.contextTokens(signal);
  const replyTokens = Math.floor(context * replyShare);

  for (let room = promptBudget(context, replyShare), shrinkings = 0;; shrinkings++) {
    const { system, user } = compose(room, format);
    const size = sizeOf(system + user);
    if (size > room) throw promptTooLong(`what cannot be left out is too much for ${context} tokens`);
    const prompt = { system, user: user + correction };
    try {
      return { ...await provider.complete({ prompt, schema, replyTokens, signal }), prompt };
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== "prompt-too-long" || shrinkings === MOST_SHRINKINGS) {
        throw error;
      }
      room = Math.floor(size * SHRINKING);
    }
  }
}

function validateReply<Reply>(
  { text, defect }: Completion,
  schema: v.GenericSchema<unknown, Reply>,
): { reply: Reply; problem?: undefined } | { problem: string } {
  if (defect) return { problem: defect };
  try {
    return { reply: parseJson(FENCED.exec(text)?.[1] ?? text, schema) };
  } catch (error) {
    const problem = error instanceof SyntaxError ? "It is not JSON" : messageOf(error);
    return { problem: problem.slice(0, PROBLEM_SHOWN).toWellFormed() };
  }
}

/** One reply that fits the schema. A reply that does not is asked for again, with what was wrong. */
export async function callStructured<Reply>(provider: Provider, call: StructuredCall<Reply>): Promise<Reply> {
  let problem = "";
  for (let count = 0; count < MOST_ATTEMPTS; count++) {
    const correction = problem && `\n\nYour last reply was not accepted. ${problem}.`;
    const attempt = await completeWithin(provider, call, correction);
    const verdict = validateReply(attempt, call.schema);
    call.onAttempt?.({ ...attempt, problem: verdict.problem });
    if (verdict.problem === undefined) return verdict.reply;
    problem = verdict.problem;
  }
  throw refuse(
    "bad-reply",
    `The model ${provider.model} gave no usable reply in ${MOST_ATTEMPTS} attempts. Of the last: ${problem}.`,
    "Choose a more capable model. If replies were cut short, give a larger --num-ctx.",
  );
}
