export interface ToolCall {
  readonly tool: string;
  readonly input: unknown;
}

export interface ToolResult {
  readonly isError: boolean;
  readonly text: string;
}

export interface Tool {
  readonly name: string;
  readonly description: string;
  /** Input is a model's, so it can be anything. What is wrong with it is a result, and only a fault of gil's is thrown. */
  call(input: unknown): Promise<ToolResult>;
}

export interface Exchange {
  readonly call: ToolCall;
  readonly result: ToolResult;
}

/** All that a model is told. */
export interface Conversation {
  readonly goal: string;
  readonly tools: readonly Pick<Tool, "name" | "description">[];
  readonly exchanges: readonly Exchange[];
}

export type Reply = ({ readonly kind: "call" } & ToolCall) | { readonly kind: "finish"; readonly message: string };

export interface Model {
  reply(conversation: Conversation, signal?: AbortSignal): Promise<Reply>;
}

export interface AgentTask {
  readonly goal: string;
  readonly model: Model;
  readonly tools: readonly Tool[];
  readonly signal?: AbortSignal;
  /** Called before each request, to count it. False means that there are none left. */
  spendRequest(): boolean;
  onReply(reply: Reply): void;
}

/** The closing message is a claim: the caller judges the work by what its tools saw. */
export type AgentEnd = { readonly ended: "finished"; readonly message: string } | { readonly ended: "out-of-requests" };

/** Asks the model, runs the tool that it chose, and repeats until it finishes. No tool is running when this returns. */
export async function runAgent({ goal, model, tools, signal, spendRequest, onReply }: AgentTask): Promise<AgentEnd> {
  const offered = tools.map(({ name, description }) => ({ name, description }));
  const exchanges: Exchange[] = [];

  while (true) {
    signal?.throwIfAborted();
    if (!spendRequest()) return { ended: "out-of-requests" };
    const reply = await model.reply({ goal, tools: offered, exchanges }, signal);
    onReply(reply);
    if (reply.kind === "finish") return { ended: "finished", message: reply.message };

    signal?.throwIfAborted();
    const tool = tools.find(({ name }) => name === reply.tool);
    const result = await tool?.call(reply.input) ?? { isError: true, text: `There is no tool called ${reply.tool}.` };
    exchanges.push({ call: { tool: reply.tool, input: reply.input }, result });
  }
}
