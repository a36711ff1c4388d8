import * as v from "valibot";
import type { Node } from "./node.ts";
import { Integer, NODE_INPUT_FIELDS } from "./prompt.ts";

export const CALLS_A_ROUND = 3;

const Text = v.pipe(v.string(), v.check((text) => text.length <= 1000, "Expected at most 1000 characters"));

const CALLS = {
  "search-knowledge": v.object({ tool: v.literal("search-knowledge"), words: Text }),
  "search": v.object({ tool: v.literal("search"), text: Text, path: v.optional(Text) }),
  "read": v.object({ tool: v.literal("read"), path: Text, start: v.optional(Integer), end: v.optional(Integer) }),
  "list": v.object({ tool: v.literal("list"), path: v.optional(Text) }),
  "history": v.object({ tool: v.literal("history"), about: v.optional(Text), before: v.optional(Integer) }),
};

export type ToolName = keyof typeof CALLS;
export type ReadCall = v.InferOutput<typeof CALLS[ToolName]>;
export const TOOL_NAMES = Object.keys(CALLS) as ToolName[];

const USES: Record<ToolName, string> = {
  "search-knowledge": "the passages that best match some words. Start here",
  "search": "every line that has this exact name or short phrase",
  "read": "lines of a file",
  "list": "the files in a folder",
  "history": "the newest events of experiments, checks and runs",
};

const Done = v.object({ tool: v.literal("done") });
const KEEPS = [
  v.object({ mode: v.literal("full") }),
  v.object({ mode: v.literal("chunk"), chunk: Integer }),
  v.object({ mode: v.literal("excerpt"), start: Integer, end: Integer }),
] as const;
const Keep = v.union([...KEEPS, v.object({ mode: v.literal("omit") })], "Expected a mode, with its fields");

export type Keep = v.InferOutput<typeof Keep>;

const Input = v.strictObject({
  ...NODE_INPUT_FIELDS,
  question: v.string(),
  /** The tools that may be called now. With none, the node only chooses what to keep. */
  tools: v.optional(v.array(v.picklist(TOOL_NAMES)), TOOL_NAMES),
  /** A raw result, which is shown this once. */
  result: v.optional(v.string()),
  /** The calls whose results were all omitted, of which one must be kept. */
  omitted: v.optional(v.pipe(v.array(Integer), v.minLength(1))),
});

export type GatherInput = v.InferOutput<typeof Input>;

export interface GatherReply {
  /** One of `omitted`. */
  readonly call?: number;
  readonly keep?: Keep;
  readonly next?: ReadCall | { readonly tool: "done" };
}

function roleOf({ tools, result, omitted }: GatherInput): string {
  const uses = tools.map((tool) => `- ${tool}: ${USES[tool]}`);
  return [
    "Your role: gather evidence for the question. Do not answer it.",
    result !== undefined &&
    "In keep, choose what to retain of the result: all, one chunk, a range of lines or nothing.",
    omitted && `You omitted every result. Choose one of the calls ${omitted.join(", ")}, and what to keep of it.`,
    ...(tools.length > 0 ? ["In next, call a tool that you have not yet called in that way.", ...uses] : []),
    tools.length > 0 && "- done: the facts are enough",
  ].filter(Boolean).join("\n");
}

function subjectOf({ question, result }: GatherInput): string {
  return `${result === undefined ? "" : `RESULT, shown only this once\n${result}\n\n`}Question: ${question}`;
}

export const GATHER: Node<GatherInput, GatherReply> = {
  name: "gather",
  input: v.pipe(
    Input,
    v.check(
      (input) => input.tools.length > 0 || "result" in input || "omitted" in input,
      "Expected a tool or a result",
    ),
  ),
  instructions: (input) => ({ seesClaims: true, role: roleOf(input), subject: subjectOf(input) }),
  reply({ tools, result, omitted }) {
    const next = v.union([...tools.map((tool) => CALLS[tool]), Done], "Expected one of the tools, with its fields");
    return v.object({
      ...(omitted && { call: v.picklist(omitted), keep: v.union(KEEPS, "Expected full, chunk or excerpt") }),
      ...(result !== undefined && { keep: Keep }),
      ...(tools.length > 0 && { next }),
    } as v.ObjectEntries) as v.GenericSchema<unknown, GatherReply>;
  },
};
