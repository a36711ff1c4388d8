import type { Arguments, Flag } from "../cli/arguments.ts";

export const DEFAULT_MODEL = "gemma4:26b";
export const DEFAULT_NUM_CTX = 16_384;
export const DEFAULT_TIMEOUT_SECONDS = 180;
export const DEFAULT_KEEP_ALIVE = "10m";

/** Which model to call. Ollama is used unless an external provider is named. */
export interface ModelOptions {
  readonly model?: string;
  readonly baseUrl?: string;
  readonly numCtx?: number;
  readonly timeoutSeconds?: number;
  readonly keepAlive?: string;
  readonly seed?: number;
  readonly externalApiBaseUrl?: string;
  readonly externalApiModel?: string;
  readonly codexAccount?: boolean;
}

export const MODEL_FLAGS: Record<string, Flag> = {
  "model": { value: "NAME", help: `The Ollama model (default ${DEFAULT_MODEL})` },
  "base-url": { value: "URL", help: "The Ollama server (default: OLLAMA_HOST, else http://127.0.0.1:11434)" },
  "num-ctx": { value: "TOKENS", help: `The size of the model's context (default ${DEFAULT_NUM_CTX})` },
  "timeout-seconds": { value: "N", help: `The time for one model call (default ${DEFAULT_TIMEOUT_SECONDS})` },
  "keep-alive": { value: "DURATION", help: `How long Ollama keeps the model loaded (default ${DEFAULT_KEEP_ALIVE})` },
  "seed": { value: "N", help: "Make Ollama's sampling repeatable" },
  "external-api-base-url": { value: "URL", help: "Send project text to this OpenAI-compatible API instead" },
  "external-api-model": { value: "NAME", help: "The model of that API" },
  "codex-account": { help: "Send project text to the installed codex program instead" },
};

export function modelOptionsFrom(args: Arguments): ModelOptions {
  return {
    model: args.optional("model"),
    baseUrl: args.optional("base-url"),
    numCtx: args.count("num-ctx"),
    timeoutSeconds: args.count("timeout-seconds"),
    keepAlive: args.optional("keep-alive"),
    seed: args.count("seed"),
    externalApiBaseUrl: args.optional("external-api-base-url"),
    externalApiModel: args.optional("external-api-model"),
    codexAccount: args.has("codex-account"),
  };
}
