import { ANSWER } from "../../plumbing/model/nodes/answer.ts";
import { CALLS_A_ROUND, GATHER, TOOL_NAMES } from "../../plumbing/model/nodes/gather.ts";
import { REPLY_SHARE } from "../../plumbing/model/nodes/node.ts";
import { callStructured } from "../../plumbing/model/structured-call.ts";
import { currentFiles } from "../../plumbing/search/current-files.ts";
import { namedFiles } from "../../porcelain/workflows/ask/named-files.ts";
import { ProjectFiles } from "../../porcelain/workflows/ask/project-files.ts";
import { pathsIn, renderPassages } from "../../porcelain/workflows/ask/tool-results.ts";
import { runTool } from "../../porcelain/workflows/ask/tools.ts";

const SYSTEM = "You answer questions about a project from what your tools return.";
const LOOK = "Call a tool to learn about the question, or choose done. search-knowledge finds passages by words.";
const ANSWER_NOW = "Answer the question in short statements. Cite a file's path and line numbers with an exact quote.";
const RESULT_BYTES = 1000;

/** The same model, tools, named files and shape of answer as gil has, in one context with no labels and no gate. */
export async function singleAgent(store, provider, question, onAttempt) {
  const files = new ProjectFiles(store.root, await currentFiles(store));
  const results = [];
  const seen = new Set();
  const use = async (call) => {
    const { summary, passages } = await runTool({ store, files, room: RESULT_BYTES, hasPast: true }, call);
    pathsIn(passages).forEach((path) => seen.add(path));
    results.push(`${summary}\n${renderPassages(passages)}\n\n`);
  };
  const request = (role, schema, narrowSchema) => {
    const compose = (_room, format) => ({
      system: SYSTEM,
      user: `${results.join("")}${role}\n${format}\n\nQuestion: ${question}`,
    });
    return callStructured(provider, { schema, narrowSchema, replyShare: REPLY_SHARE, compose, onAttempt });
  };

  const { paths } = namedFiles(files, question, "");
  for (const path of paths) await use({ tool: "read", path });
  for (let calls = 0; paths.length === 0 && calls < CALLS_A_ROUND; calls++) {
    const { next } = await request(LOOK, GATHER.reply({ tools: TOOL_NAMES }));
    if (next.tool === "done") break;
    await use(next);
  }
  const [input, tokens] = [{ paths: [...seen] }, await provider.contextTokens() * REPLY_SHARE];
  return await request(ANSWER_NOW, ANSWER.reply(input, tokens), ANSWER.narrowSchema(input, tokens));
}
