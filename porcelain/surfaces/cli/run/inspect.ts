import type { Command } from "../../../../plumbing/cli/command.ts";
import { renderRun } from "../../../view/run.ts";
import { inspectRun } from "../../../workflows/run/inspect.ts";
import type { RecoveryKind } from "../../../workflows/run/readiness.ts";
import { runPlace, STATE_FLAG } from "./flags.ts";

const KINDS: Record<string, RecoveryKind> = {
  "recovery": "resume",
  "writer-recovery": "restart-writer",
  "task-recovery": "retry-tasks",
};

export const inspect: Command = {
  summary: "Show a run's state, and the exact command that continues it",
  usage: "ID [--recovery | --writer-recovery | --task-recovery]",
  example: "gil run inspect greeting",
  operands: [1, 1],
  flags: {
    ...Object.fromEntries(
      Object.entries(KINDS).map(([flag, kind]) => [flag, { help: `Say whether ${kind} would be accepted` }]),
    ),
    ...STATE_FLAG,
  },
  async run(context) {
    const { args, out } = context;
    const asked = Object.keys(KINDS).filter((flag) => args.has(flag));
    if (asked.length > 1) throw args.misuse("Ask about one kind of recovery at a time.");
    out.result(await inspectRun(runPlace(context), args.operands[0], KINDS[asked[0]]), renderRun);
  },
};
