import { listPaths } from "../../../../plumbing/base/text.ts";
import type { Command } from "../../../../plumbing/cli/command.ts";
import { summarizeChanges } from "../../../../plumbing/store/tree-diff.ts";
import { lines } from "../../../view/prose.ts";
import { type Applied, applyRun } from "../../../workflows/run/apply.ts";
import { EXECUTE_FLAG, GUARD_FLAGS, guardsFrom, requireExecute, runPlace } from "./flags.ts";

export function skippedRemark(skipped: readonly string[]): string | false {
  return skipped.length > 0 && `Skipped, because gil leaves them alone: ${listPaths(skipped)}`;
}

function renderApplied({ runId, changes, undo, skipped }: Applied): string {
  return lines(
    `Applied run ${runId} (${summarizeChanges(changes)}).${undo ? ` Undo with: ${undo}` : ""}`,
    skippedRemark(skipped),
  );
}

export const apply: Command = {
  summary: "Put a verified candidate's changes in the folder; gil undo reverses it",
  usage: "ID --execute",
  example: "gil run apply greeting --execute",
  operands: [1, 1],
  flags: { ...EXECUTE_FLAG, ...GUARD_FLAGS },
  async run(context) {
    const guards = guardsFrom(context);
    requireExecute(context, "apply");
    context.out.result(await applyRun(runPlace(context), context.args.operands[0], guards), renderApplied);
  },
};
