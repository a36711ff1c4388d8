import type { Command } from "../../../../plumbing/cli/command.ts";
import type { RecoveryKind } from "../../../workflows/run/readiness.ts";
import { recoverRun } from "../../../workflows/run/recover.ts";
import { EXECUTE_FLAG, GUARD_FLAGS, guardsFrom, requireExecute, RUN_FLAGS } from "./flags.ts";
import { runInForeground } from "./foreground.ts";

function recovery(kind: RecoveryKind, summary: string): Command {
  const takesTasks = kind === "retry-tasks";
  const tasksFlag = {
    tasks: { value: "A,B", help: "The failed or interrupted tasks to run again, or - to go on with pending ones only" },
  };
  return {
    summary,
    usage: `ID --execute${takesTasks ? " --tasks A,B" : ""}`,
    example: `gil run ${kind} greeting --execute${takesTasks ? " --tasks left" : ""}`,
    operands: [1, 1],
    flags: { ...EXECUTE_FLAG, ...(takesTasks && tasksFlag), ...GUARD_FLAGS, ...RUN_FLAGS },
    run(context) {
      const { args } = context;
      const guards = guardsFrom(context);
      const typed = takesTasks ? args.required("tasks") : "-";
      const tasks = typed === "-" ? [] : typed.split(",").map((id) => id.trim());
      requireExecute(context, kind);
      return runInForeground(
        context,
        (place, options) => recoverRun(place, args.operands[0], kind, { ...guards, tasks, ...options }),
      );
    },
  };
}

export const resume: Command = recovery("resume", "Check a paused run's candidate again, without the writer");
export const restartWriter: Command = recovery(
  "restart-writer",
  "Run an interrupted writer again, from the stored input",
);
export const retryTasks: Command = recovery(
  "retry-tasks",
  "Run failed or interrupted tasks again, and keep the finished ones",
);
