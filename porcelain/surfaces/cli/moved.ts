import type { Context } from "../../../plumbing/cli/command.ts";
import { readText, standardInput } from "../../../plumbing/cli/input.ts";
import { LARGEST_REPORT } from "../../../plumbing/contract/report.ts";
import { lines, paragraphs } from "../../view/prose.ts";
import { warningsOf } from "../../view/status.ts";
import { makeMove, type Moved, type MoveOptions } from "../../workflows/experiment/driver.ts";
import type { Move } from "../../workflows/experiment/model.ts";

export function readReport(expected: string = "the Report"): string {
  return readText(standardInput(expected), LARGEST_REPORT);
}

function renderMoved(moved: Moved): string {
  return paragraphs(
    lines(moved.happened, warningsOf(moved)),
    lines(`Next: ${moved.advice}`, moved.form ?? `  ${moved.next[0]}`),
  );
}

/** Makes a move, and prints what it did and what comes next. */
export async function runMove({ place, out }: Context, move: Move, options?: MoveOptions): Promise<void> {
  out.result(await makeMove(place, move, options), renderMoved);
}
