import { digestOf } from "../../../plumbing/store/digest.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { commandLine } from "./location.ts";
import { refuse } from "./refusals.ts";
import type { CommandRecord, RunState } from "./state.ts";

/** What the caller believes about a run. Each is optional, and refuses the command if it is out of date. */
export interface Guards {
  readonly approve?: string;
  readonly revision?: number;
  readonly generation?: number;
  readonly candidate?: string;
  readonly base?: string;
  /** Makes the command safe to send twice. */
  readonly commandId?: string;
}

export function requireFresh(store: Store, { setup, progress }: RunState, guards: Guards): void {
  const pairs = [
    ["stale-approval", "contract digest", guards.approve, setup.contractDigest],
    ["stale-base", "base", guards.base, setup.base],
    ["stale-candidate", "candidate", guards.candidate, progress.candidate?.tree ?? "not frozen yet"],
    ["stale-generation", "generation", guards.generation, progress.generation],
    ["stale-revision", "revision", guards.revision, progress.revision],
  ] as const;
  for (const [code, name, believed, actual] of pairs) {
    if (believed === undefined || believed === actual) continue;
    throw refuse(
      code,
      `The ${name} of run ${setup.runId} is ${actual}, not ${believed}.`,
      `Look again with: ${commandLine(store, "inspect", setup.runId)}`,
    );
  }
}

/** `request` is what was asked. Together with the guards, it tells a repeat of a command from another use of its id. */
export function commandRecord({ commandId, ...guards }: Guards, request: unknown): CommandRecord | null {
  const { approve, revision, generation, candidate, base } = guards;
  return commandId === undefined
    ? null
    : { id: commandId, digest: digestOf([request, { approve, revision, generation, candidate, base }]) };
}

/** Whether this very command has been carried out before. */
export function isRepeat(run: RunState, command: CommandRecord | null): command is CommandRecord {
  const earlier = command && run.exists ? run.commandDigest(command.id) : undefined;
  if (earlier === undefined || earlier === command!.digest) return earlier !== undefined;
  throw refuse(
    "command-id-reused",
    `The command id "${command!.id}" was used on this run for something else.`,
    "Give this command a new --command-id.",
  );
}
