import { join } from "node:path";
import { ADD, calls, CITE_ADD, draft, nodeOf, PERMIT } from "../support/answers.ts";
import { scriptedOllama } from "../support/ollama.ts";
import { GIL, printRow, run } from "./measure.ts";

/** A model that makes no wrong move, so that what is counted is the design's own calls. */
function flawless(request) {
  const hasRead = request.prompt.includes("RESULT, shown only this once");
  const gather = hasRead ? calls("done", {}, { mode: "full" }) : calls("read", { path: "add.sh" });
  return { gather, answer: draft("It subtracts.", CITE_ADD) }[nodeOf(request)] ?? PERMIT;
}

export async function benchAnswers(scratch) {
  const folder = join(scratch, "answers");
  Deno.mkdirSync(folder);
  Deno.writeTextFileSync(join(folder, "add.sh"), ADD["add.sh"]);
  using server = scriptedOllama(flawless);
  const line = [GIL, "ask", "--json", "--base-url", server.url, "What does add.sh do?"];
  const callsOf = async (argv) => JSON.parse(await run(folder, argv)).modelCalls;
  const counts = { gil: await callsOf(line), peer: await callsOf([...line, "--thorough"]) };
  printRow("A question that names a small file", counts, "every node by the model", { atLeast: 2.5, unit: "calls" });
}
