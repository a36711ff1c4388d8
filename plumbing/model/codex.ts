import { decode } from "../cli/text.ts";
import { redact } from "../evidence/redact.ts";
import { ifPossible, removeAll, setMode } from "../store/files.ts";
import { type Completion, type CompletionRequest, type Limits, type Provider, withinTime } from "./provider.ts";
import { refuse } from "./refusals.ts";

const ARGUMENTS = ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "-"];
const DETAIL_SHOWN = 300;

/** Any other kind of item, including one that a later Codex adds, counts as the use of a tool. */
const WORDS_ONLY = new Set(["agent_message", "reasoning", "error"]);

interface CodexEvent {
  readonly type?: string;
  readonly item?: { readonly type: string; readonly text?: string };
  readonly usage?: { readonly input_tokens?: number; readonly output_tokens?: number };
  readonly error?: { readonly message?: string };
}

async function runCodex(input: string, signal: AbortSignal): Promise<Deno.CommandOutput> {
  const cwd = Deno.makeTempDirSync({ prefix: "gil-codex-" });
  try {
    setMode(cwd, 0o500);
    const piped = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
    const child = ifPossible(() => new Deno.Command("codex", { args: ARGUMENTS, cwd, signal, ...piped }).spawn());
    if (!child) throw refuse("no-codex", "There is no codex program on PATH.", "Install Codex, then run: codex login");
    new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
    // A process that Codex started may keep the pipes open after Codex has been ended.
    const stopped = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    return await Promise.race([child.output(), stopped]);
  } finally {
    removeAll(cwd);
  }
}

function completionOf({ stdout, stderr }: Deno.CommandOutput): Completion {
  const events = decode(stdout).split("\n").flatMap((line): CodexEvent => ifPossible(() => JSON.parse(line)) ?? []);
  const end = events.findLast(({ type }) => type === "turn.completed" || type === "turn.failed");
  if (end?.type !== "turn.completed") {
    const detail = redact(end?.error?.message ?? decode(stderr)).trim().slice(-DETAIL_SHOWN);
    throw refuse("model-failed", `codex exec failed: ${detail}`, "Check the account with: codex login status");
  }

  const items = events.flatMap(({ item }) => item ?? []);
  const tokens = { prompt: end.usage?.input_tokens ?? 0, reply: end.usage?.output_tokens ?? 0 };
  if (items.some(({ type }) => !WORDS_ONLY.has(type))) {
    return { text: "", tokens, defect: "It used a tool, so it was discarded. Reply from the prompt alone" };
  }
  return { text: items.findLast(({ type }) => type === "agent_message")?.text ?? "", tokens };
}

/** The installed Codex CLI, with the account and the model that it is set up for. */
export class CodexProvider implements Provider {
  readonly kind = "codex";
  readonly model = "codex";
  readonly destination = "the account that codex is signed in to";

  constructor(private readonly limits: Limits) {}

  contextTokens(): Promise<number> {
    return Promise.resolve(this.limits.numCtx);
  }

  async complete({ prompt, signal }: CompletionRequest): Promise<Completion> {
    const input = `Use none of your own tools: all that you need is below.\n\n${prompt.system}\n\n${prompt.user}`;
    const timing = { model: this.model, timeoutMs: this.limits.timeoutMs };
    return completionOf(await withinTime(timing, signal, (stop) => runCodex(input, stop)));
  }
}
