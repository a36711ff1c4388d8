import type * as v from "valibot";
import type { Provider } from "../provider.ts";
import { type Attempt, callStructured } from "../structured-call.ts";
import { composePrompt, type Instructions, type NodeInput } from "./prompt.ts";

export const REPLY_SHARE = 1 / 8;

/** One role for a model: what it is given, what it is told, and what it must return. */
export interface Node<Input extends NodeInput, Reply> {
  readonly name: string;
  readonly input: v.GenericSchema<unknown, Input>;
  instructions(input: Input): Instructions;
  reply(input: Input, replyTokens: number): v.GenericSchema<unknown, Reply>;
  narrowSchema?(input: Input, replyTokens: number): v.GenericSchema | undefined;
}

export interface NodeOptions {
  readonly signal?: AbortSignal;
  /** Told of every reply, and of the records that its prompt had no room for. */
  onAttempt?(attempt: Attempt, leftOut: readonly number[]): void;
}

export async function callNode<Input extends NodeInput, Reply>(
  provider: Provider,
  node: Node<Input, Reply>,
  input: Input,
  { signal, onAttempt }: NodeOptions = {},
): Promise<Reply> {
  let leftOut: readonly number[] = [];
  const replyTokens = await provider.contextTokens(signal) * REPLY_SHARE;
  return await callStructured(provider, {
    schema: node.reply(input, replyTokens),
    narrowSchema: node.narrowSchema?.(input, replyTokens),
    replyShare: REPLY_SHARE,
    compose(room, format) {
      const composed = composePrompt(input, node.instructions(input), room, format);
      leftOut = composed.leftOut;
      return composed;
    },
    signal,
    onAttempt: (attempt) => onAttempt?.(attempt, leftOut),
  });
}
