/**
 * Compares a single agent, gil without node 4, and gil. Results are appended to a file, and a later run goes on from it.
 * Usage: deno task eval [--seeds N] [--results FILE] [--table] [--base-url URL --model NAME [--num-ctx N]]
 */
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { unlessMissing } from "../../plumbing/base/files.ts";
import { CACHE, liveOllama } from "../support/live-ollama.ts";
import { QUESTIONS } from "./questions.ts";
import { table } from "./score.ts";
import { trial } from "./trial.ts";

const SMALL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct";

const { values: flags } = parseArgs({
  args: Deno.args,
  options: {
    "seeds": { type: "string", default: "3" },
    "results": { type: "string" },
    "table": { type: "boolean" },
    "base-url": { type: "string" },
    "model": { type: "string" },
    "num-ctx": { type: "string", default: "2048" },
  },
});
const file = flags.results ?? join(CACHE, `eval-${(flags.model ?? SMALL_MODEL).replace(/\W+/g, "-")}.ndjson`);
const results = (unlessMissing(() => Deno.readTextFileSync(file)) ?? "").split("\n").filter(Boolean).map(JSON.parse);

async function runMissing() {
  using own = flags.model ? undefined : await liveOllama(SMALL_MODEL, { quantize: "q8_0" });
  const where = own ? { baseUrl: own.url, model: own.model } : { baseUrl: flags["base-url"], model: flags.model };
  Deno.mkdirSync(dirname(file), { recursive: true });

  for (let seed = 1; seed <= Number(flags.seeds); seed++) {
    for (const question of QUESTIONS) {
      if (results.some((each) => each.seed === seed && each.question === question.text)) continue;
      console.error(`Seed ${seed}: ${question.text}`);
      const outcomes = await trial(question, {
        ...where,
        seed,
        numCtx: Number(flags["num-ctx"]),
        timeoutSeconds: 3600,
      });
      results.push({ seed, question: question.text, ...outcomes });
      Deno.writeTextFileSync(file, `${JSON.stringify(results.at(-1))}\n`, { append: true });
    }
  }
}

// Exiting, unlike dying of the signal, stops the server.
for (const signal of ["SIGINT", "SIGTERM"]) Deno.addSignalListener(signal, () => Deno.exit(1));
if (!flags.table) await runMissing();
console.log(results.length > 0 ? table(results) : `There are no results in ${file}.`);
