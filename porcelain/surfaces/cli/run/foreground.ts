/** What the commands that run a generation share: approval, live progress and Ctrl-C. */
import { isInteractive } from "../../../../plumbing/base/terminal.ts";
import type { Context, Outcome } from "../../../../plumbing/cli/command.ts";
import type { Contract } from "../../../../plumbing/contract/contract.ts";
import { renderPlan } from "../../../view/run-plan.ts";
import { type InspectedRun, renderRun, renderTasks } from "../../../view/run.ts";
import type { RunPlace } from "../../../workflows/run/location.ts";
import { planRun } from "../../../workflows/run/plan.ts";
import { refuse } from "../../../workflows/run/refusals.ts";
import type { RunOptions } from "../../../workflows/run/run-options.ts";
import { confirmOnTerminal } from "../confirm.ts";
import { stopSignal } from "../stop-signal.ts";
import { runPlace, serverOptionsFrom } from "./flags.ts";

const MOST_TASK_ROWS = 15;

/** The digest given with `--approve`, or else the one that a person has just read the plan of and agreed to. */
export async function approvalFor(context: Context, contract: Contract): Promise<string> {
  const given = context.args.optional("approve");
  if (given !== undefined) return given;
  const hint = "Review it with gil run plan --contract FILE, then pass the digest that it prints as --approve DIGEST.";
  if (!isInteractive()) throw refuse("not-approved", "A run starts only once its plan has been approved.", hint);
  const plan = await planRun(runPlace(context), contract);
  context.clearProgress();
  if (confirmOnTerminal(renderPlan(plan))) return plan.contractDigest;
  throw refuse("not-approved", "The plan was not approved, so nothing was run.", hint);
}

/** Runs a generation with live progress, pauses it on Ctrl-C, and prints where it ended. Only `verified` exits 0. */
export async function runInForeground(
  context: Context,
  work: (place: RunPlace, options: RunOptions) => Promise<InspectedRun>,
): Promise<Outcome> {
  const show = context.place.progress!;
  let isShowingTasks = false;
  const onProgress: RunOptions["onProgress"] = (tasks, isVerifying) => {
    isShowingTasks = true;
    show(`${isVerifying ? "Checking the candidate" : "Writing"}\n${renderTasks(tasks, MOST_TASK_ROWS)}`);
  };
  const place: RunPlace = {
    ...runPlace(context),
    progress: (activity) => isShowingTasks ? undefined : show(activity),
    // A run can wait for hours, and why is of no use once it has ended.
    notice(text) {
      context.clearProgress();
      context.err.text(text);
      context.err.flush();
    },
  };

  const run = await work(place, {
    ...serverOptionsFrom(context),
    signal: stopSignal(),
    onProgress: Deno.stderr.isTerminal() ? onProgress : undefined,
  });
  context.clearProgress();
  context.out.result(run, renderRun);
  return run.verification === "verified" ? 0 : 1;
}
