import { refusal } from "../../../plumbing/base/refusal.ts";
import type { Contract } from "../../../plumbing/contract/contract.ts";
import type { Model } from "../../../plumbing/model/agent-loop.ts";
import type { ModelOptions } from "../../../plumbing/model/options.ts";
import { type Server, serverWords } from "../../../plumbing/remote/server.ts";
import type { TaskView } from "../../view/run.ts";
import { modelOf } from "./tasks.ts";

/** The contract names the model. An external provider is never used, since no approval would cover it. */
export const MODEL_SETTINGS = {
  baseUrl: "base-url",
  numCtx: "num-ctx",
  timeoutSeconds: "timeout-seconds",
  keepAlive: "keep-alive",
  seed: "seed",
} as const;

/** How one generation reaches its model and workers. Unlike the contract, it is not approved, and the next may differ. */
export interface ServerOptions extends Pick<ModelOptions, keyof typeof MODEL_SETTINGS> {
  /** The NATS server through which to send every process to a worker. Without it they run on this machine. */
  readonly workers?: Server | string;
}

/** For whoever is waiting on a run. */
export interface ControlOptions {
  /** Aborting it pauses the run, as `gil run cancel` does. */
  readonly signal?: AbortSignal;
  /** Told the tasks' states about ten times a second. */
  readonly onProgress?: (tasks: readonly TaskView[], isVerifying: boolean) => void;
}

export interface RunOptions extends ServerOptions, ControlOptions {}

/** They hold no password. */
function modelFlags(options: ServerOptions): string[] {
  const settings = { ...options, baseUrl: options.baseUrl?.replace(/[^/]*@/, "") };
  return Object.entries(MODEL_SETTINGS).flatMap(([field, flag]) => {
    const value = settings[field as keyof typeof MODEL_SETTINGS];
    return value === undefined ? [] : [`--${flag}`, String(value)];
  });
}

/** The flags that would reach the same servers again. */
export function flagsOf(options: ServerOptions, workers?: Server): string[] {
  return [...modelFlags(options), ...(workers ? ["--workers", ...serverWords(workers)] : [])];
}

/** The contract's model, if it has one and there is still writing to do, once its server has shown that it has it. */
export async function connectModel(
  contract: Contract,
  options: ServerOptions,
  isWriting: boolean,
  signal?: AbortSignal,
): Promise<Model | undefined> {
  const [model, [flag]] = [modelOf(contract), modelFlags(options)];
  if (!model && flag) {
    throw refusal("usage", `${flag} is for a model, and this run's writer is not one.`, `Leave ${flag} out.`);
  }
  if (!model || !isWriting) return undefined;

  const { chooseProvider } = await import("../../../plumbing/model/choose-provider.ts");
  const { writerModel } = await import("../../../plumbing/model/writer-model.ts");
  const { baseUrl, numCtx, timeoutSeconds, keepAlive, seed } = options;
  const provider = await chooseProvider({ model, baseUrl, numCtx, timeoutSeconds, keepAlive, seed });
  await provider.contextTokens(signal).catch((error) => {
    // A generation that is cancelled already pauses before it asks for anything.
    if (!signal?.aborted) throw error;
  });
  return writerModel(provider);
}
