import { didYouMean } from "../base/did-you-mean.ts";
import { messageOf } from "../base/failure.ts";
import { readText, standardInput } from "../base/input.ts";
import { LARGEST_JSON_INPUT, parseJson } from "../base/json-input.ts";
import { refusal } from "../base/refusal.ts";
import type { Command } from "../cli/command.ts";
import { chooseProvider, noticeOf } from "../model/choose-provider.ts";
import { ANSWER } from "../model/nodes/answer.ts";
import { GATHER } from "../model/nodes/gather.ts";
import { callNode as call, type Node } from "../model/nodes/node.ts";
import type { NodeInput } from "../model/nodes/prompt.ts";
import { REVIEW_ANSWER } from "../model/nodes/review-answer.ts";
import { REVIEW_EVIDENCE } from "../model/nodes/review-evidence.ts";
import { MODEL_FLAGS, modelOptionsFrom } from "../model/options.ts";

const NODES: readonly Node<NodeInput, unknown>[] = [GATHER, REVIEW_EVIDENCE, ANSWER, REVIEW_ANSWER];
const NAMES = NODES.map(({ name }) => name);

function inputFor(node: Node<NodeInput, unknown>): NodeInput {
  const text = readText(standardInput("the node's input as JSON"), LARGEST_JSON_INPUT);
  try {
    return parseJson(text, node.input);
  } catch (error) {
    throw refusal("bad-input", `The input is not for ${node.name}: ${messageOf(error)}.`, "See: gil help ask/nodes");
  }
}

export const callNode: Command = {
  summary: "Make one schema-checked model call, with JSON in and out",
  usage: NAMES.join("|"),
  example: `echo '{"question":"What does add.sh do?"}' | gil call-node review-evidence`,
  operands: [1, 1],
  flags: MODEL_FLAGS,
  async run({ args, out, err }) {
    const [name] = args.operands;
    const node = NODES.find((each) => each.name === name);
    if (!node) throw args.misuse(`There is no node "${name}".${didYouMean(name, NAMES)}`);
    const provider = await chooseProvider(modelOptionsFrom(args));
    const input = inputFor(node);
    err.text(noticeOf(provider) ?? "");
    err.flush();

    let leftOut: readonly number[] = [];
    out.json(await call(provider, node, input, { onAttempt: (_attempt, records) => (leftOut = records) }));
    if (leftOut.length > 0) err.text(`Records left out for room: ${leftOut.join(", ")}`);
  },
};
