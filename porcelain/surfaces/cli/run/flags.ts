import { shellWord } from "../../../../plumbing/base/text.ts";
import type { Flag } from "../../../../plumbing/cli/arguments.ts";
import type { Context } from "../../../../plumbing/cli/command.ts";
import { MODEL_FLAGS, modelOptionsFrom } from "../../../../plumbing/model/options.ts";
import { SERVER_FLAGS, serverFrom } from "../../../../plumbing/remote/server.ts";
import type { Guards } from "../../../workflows/run/guards.ts";
import type { RunPlace } from "../../../workflows/run/location.ts";
import { refuse } from "../../../workflows/run/refusals.ts";
import { MODEL_SETTINGS, type ServerOptions } from "../../../workflows/run/run-options.ts";

type Flags = Readonly<Record<string, Flag>>;

const LONGEST_COMMAND_ID = 256;

export const STATE_FLAG: Flags = {
  "state-dir": { value: "DIR", help: "The store that holds the runs (default: the project's)" },
};
export const CONTRACT_FLAG: Flags = { contract: { value: "FILE", help: "The contract, or - for standard input" } };
export const EXECUTE_FLAG: Flags = { execute: { help: "Really do it" } };
export const COMMAND_ID_FLAG: Flags = {
  "command-id": { value: "ID", help: "If this id was sent before, report that result and do nothing" },
};

export const GUARD_FLAGS: Flags = {
  approve: { value: "DIGEST", help: "Refuse unless this is the run's contract digest" },
  revision: { value: "N", help: "Refuse unless the run is at this revision" },
  generation: { value: "N", help: "Refuse unless the run is in this generation" },
  candidate: { value: "DIGEST", help: "Refuse unless this is the run's candidate" },
  base: { value: "DIGEST", help: "Refuse unless this is the run's base" },
  ...COMMAND_ID_FLAG,
  ...STATE_FLAG,
};

export const RUN_FLAGS: Flags = {
  workers: { value: "URL", help: "Run every process on workers, through this NATS server" },
  ...SERVER_FLAGS,
  ...Object.fromEntries(Object.values(MODEL_SETTINGS).map((flag) => [flag, MODEL_FLAGS[flag]])),
};

export function serverOptionsFrom({ args }: Context): ServerOptions {
  const url = args.optional("workers");
  const idle = url === undefined && Object.keys(SERVER_FLAGS).find((flag) => args.has(flag));
  if (idle) throw args.misuse(`--${idle} is for a NATS server, and --workers names none.`);
  return { ...modelOptionsFrom(args), workers: url === undefined ? undefined : serverFrom(args, url) };
}

export function runPlace({ args, place }: Context): RunPlace {
  return { ...place, stateDir: args.optional("state-dir") };
}

export function guardsFrom({ args }: Context): Guards {
  const commandId = args.optional("command-id");
  if (commandId === "" || (commandId?.length ?? 0) > LONGEST_COMMAND_ID) {
    throw args.misuse(`--command-id takes 1 to ${LONGEST_COMMAND_ID} characters.`);
  }
  const [approve, candidate, base] = ["approve", "candidate", "base"].map((name) => args.optional(name));
  return {
    approve,
    candidate,
    base,
    commandId,
    revision: args.count("revision"),
    generation: args.count("generation"),
  };
}

/** A `gil run` command to type next, which reaches the same state folder. */
export function runCommand({ args }: Context, ...words: string[]): string {
  const stateFlag = args.has("state-dir") ? ["--state-dir", args.required("state-dir")] : [];
  return ["gil", "run", ...words, ...stateFlag].map(shellWord).join(" ");
}

export function requireExecute(context: Context, command: string): void {
  if (context.args.has("execute")) return;
  throw refuse(
    "needs-execute",
    `gil run ${command} does nothing without --execute.`,
    `Add --execute. To look first: ${runCommand(context, "inspect", context.args.operands[0])}`,
  );
}
