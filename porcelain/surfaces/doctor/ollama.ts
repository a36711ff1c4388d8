import { listSome } from "../../../plumbing/base/text.ts";
import { probeOllama } from "../../../plumbing/model/ollama.ts";
import { DEFAULT_MODEL } from "../../../plumbing/model/options.ts";
import { type Finding, finding } from "./finding.ts";

export async function examineOllama(): Promise<Finding> {
  const state = await probeOllama();
  if (!state.answers) {
    return finding(
      "ollama",
      "absent",
      `No server answers at ${state.address}: ${state.cause}. Only gil ask and model writers need one.`,
      "Start one with: ollama serve. If it is elsewhere, set OLLAMA_HOST.",
    );
  }
  if (state.models.includes(DEFAULT_MODEL)) {
    return finding("ollama", "ok", `${state.address} has the default model, ${DEFAULT_MODEL}.`);
  }
  const choice = state.models.length > 0 ? `Give --model one of: ${listSome(state.models)}. Or get it` : "Get it";
  const detail = `${state.address} answers, but lacks the default model, ${DEFAULT_MODEL}.`;
  return finding("ollama", "warning", detail, `${choice} with: ollama pull ${DEFAULT_MODEL}`);
}
