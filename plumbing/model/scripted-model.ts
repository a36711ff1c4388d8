import type { Conversation, Model, Reply } from "./agent-loop.ts";

export const STEP_TOOL = "run_step";

/** An offline model that asks for each of `count` approved steps in turn, and finishes after the last or after a failure. */
export function scriptedModel(count: number): Model {
  return {
    reply({ exchanges }: Conversation): Promise<Reply> {
      const isOver = exchanges.length === count || exchanges.some(({ result }) => result.isError);
      return Promise.resolve(
        isOver
          ? { kind: "finish", message: "The script has ended." }
          : { kind: "call", tool: STEP_TOOL, input: { step: exchanges.length } },
      );
    },
  };
}
