import { readRecords } from "../../../plumbing/base/input.ts";
import { Refusal } from "../../../plumbing/base/refusal.ts";
import { encode } from "../../../plumbing/base/text.ts";
import type { Command, Context } from "../../../plumbing/cli/command.ts";
import { progressLine } from "../../../plumbing/cli/progress-line.ts";
import { chooseProvider } from "../../../plumbing/model/choose-provider.ts";
import { MODEL_FLAGS, modelOptionsFrom } from "../../../plumbing/model/options.ts";
import { renderAnswer } from "../../view/answer.ts";
import { ask as askQuestion, type AskOptions } from "../../workflows/ask/ask.ts";
import { progressLog } from "./progress-log.ts";
import { INTERRUPTED_STATUS } from "./stop-signal.ts";

const EXIT_COMMAND = /^\/?(exit|quit)$/i;
const TIMEOUT_MS = 2000;

/** Ctrl-C ends the turn in good order, so that a throwaway journal is removed. Work that will not stop is left. */
function interruption(): { readonly signal: AbortSignal } & Disposable {
  const stop = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const interrupt = (): void => {
    stop.abort();
    timer ??= setTimeout(() => Deno.exit(INTERRUPTED_STATUS), TIMEOUT_MS);
  };
  Deno.addSignalListener("SIGINT", interrupt);
  return {
    signal: stop.signal,
    [Symbol.dispose](): void {
      Deno.removeSignalListener("SIGINT", interrupt);
      clearTimeout(timer);
    },
  };
}

/** Prints one answer, and tells whether it was reviewed. */
async function answer({ place, out, err }: Context, question: string, options: AskOptions): Promise<boolean> {
  const say = (text: string): void => {
    err.text(text);
    err.flush();
  };
  // A turn can take minutes, and whoever reads its log should not take that for a hang.
  const isLogged = !err.isTerminal && !out.framing.json;
  const progress = isLogged ? progressLog(say) : progressLine(performance.now());
  const notice = (text: string): void => {
    progress.clear();
    say(text);
  };
  using interrupted = interruption();
  const watched = { ...place, progress: progress.show, notice };
  const result = await askQuestion(watched, question, { ...options, signal: interrupted.signal }).finally(
    progress.clear,
  );
  out.result(result, renderAnswer);
  out.flush();
  return result.reviewed;
}

/** A turn for each line. At a terminal, a turn that fails does not end the conversation. */
async function converse(context: Context, options: AskOptions): Promise<0 | 1> {
  const isTyped = Deno.stdin.isTerminal();
  const say = (text: string): void => context.err.bytes(encode(isTyped ? text : ""));
  const input = { name: "Standard input", readSync: (buffer: Uint8Array) => Deno.stdin.readSync(buffer) };
  let status: 0 | 1 = 0;

  await chooseProvider(options);
  say("Ask about this project. Type exit, or press Ctrl-D, to leave.\n> ");
  for (const line of readRecords(input, false, () => say("> "))) {
    if (EXIT_COMMAND.test(line.trim())) break;
    if (line.trim() === "") continue;
    try {
      if (!await answer(context, line, options)) status = 1;
    } catch (error) {
      if (!isTyped || !(error instanceof Refusal)) throw error;
      context.err.text(`gil: ${error.message}\n${error.hint}`);
      status = 1;
    }
    say("\n");
  }
  return status;
}

export const ask: Command = {
  summary: "Answer a question about the project with a local model, and verify its quotes",
  usage: "[QUESTION]",
  example: 'gil ask "What does add.sh print?"',
  operands: [0, Infinity],
  flags: {
    "thorough": { help: "Have the model play every node, even where code could" },
    "state-dir": { value: "DIR", help: "Keep the journal in this folder, apart from the project's" },
    ...MODEL_FLAGS,
  },
  async run(context) {
    const { args } = context;
    const options = { ...modelOptionsFrom(args), thorough: args.has("thorough"), stateDir: args.optional("state-dir") };
    if (args.operands.length === 0) return await converse(context, options);
    return await answer(context, args.operands.join(" "), options) ? 0 : 1;
  },
};
