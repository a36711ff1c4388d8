import { DURATION_EXAMPLES, parseDuration } from "../base/duration.ts";
import { type Refusal, refusal } from "../base/refusal.ts";
import { parseAddress } from "./http.ts";
import {
  DEFAULT_KEEP_ALIVE,
  DEFAULT_MODEL,
  DEFAULT_NUM_CTX,
  DEFAULT_TIMEOUT_SECONDS,
  type ModelOptions,
} from "./options.ts";
import type { Limits, Provider } from "./provider.ts";

const NUM_CTX_RANGE = [1024, 1 << 22] as const;
const TIMEOUT_RANGE = [1, 86_400] as const;

function misuse(problem: string): Refusal {
  return refusal("usage", problem, "See: gil help ask/models");
}

function within([least, most]: readonly [number, number], value: number, flag: string): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw misuse(`${flag} takes a whole number from ${least} to ${most}, not ${value}.`);
}

function limitsOf({ numCtx = DEFAULT_NUM_CTX, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS }: ModelOptions): Limits {
  return {
    numCtx: within(NUM_CTX_RANGE, numCtx, "--num-ctx"),
    timeoutMs: 1000 * within(TIMEOUT_RANGE, timeoutSeconds, "--timeout-seconds"),
  };
}

/** Ollama takes a number of seconds, where 0 unloads the model at once and -1 never does. */
function keepAliveSeconds(text: string): number {
  if (/^(-1|\d{1,9})$/.test(text)) return Number(text);
  const milliseconds = parseDuration(text);
  if (milliseconds) return milliseconds / 1000;
  throw misuse(`--keep-alive takes 0, -1 or a duration such as ${DURATION_EXAMPLES}, not "${text}".`);
}

async function ollamaProvider(options: ModelOptions): Promise<Provider> {
  const { model = DEFAULT_MODEL, baseUrl, keepAlive = DEFAULT_KEEP_ALIVE, seed } = options;
  if (!/^\S+$/.test(model)) throw misuse(`"${model}" is not the name of a model. List them with: ollama list`);
  const { ollamaAddress, OllamaProvider } = await import("./ollama.ts");
  const address = ollamaAddress(baseUrl);
  return new OllamaProvider({ ...limitsOf(options), model, address, keepAlive: keepAliveSeconds(keepAlive), seed });
}

/** The one provider that the options name. There is never a second to fall back on. Nothing is contacted yet. */
export async function chooseProvider(options: ModelOptions): Promise<Provider> {
  const { externalApiBaseUrl: url, externalApiModel: model, codexAccount } = options;
  const isApi = url !== undefined || model !== undefined;
  if (!isApi && !codexAccount) return await ollamaProvider(options);

  if (isApi && codexAccount) throw misuse("Choose either an external API or --codex-account.");
  if ([options.model, options.baseUrl, options.keepAlive, options.seed].some((value) => value !== undefined)) {
    throw misuse("--model, --base-url, --keep-alive and --seed are for Ollama, not for an external provider.");
  }
  if (codexAccount) return new (await import("./codex.ts")).CodexProvider(limitsOf(options));
  if (!url || !model) throw misuse("--external-api-base-url and --external-api-model go together.");
  const address = parseAddress(url, "--external-api-base-url");
  return new (await import("./external-api.ts")).ExternalApiProvider({ ...limitsOf(options), model, address });
}

/** What a person must be told before the first call, if anything. */
export function noticeOf({ kind, destination }: Provider): string | undefined {
  return kind === "ollama" ? undefined : `The question, and project text that is read for it, go to ${destination}.`;
}
