import { decode } from "../../../plumbing/base/text.ts";
import { type GitOptions, runGit } from "../../../plumbing/git/run-git.ts";
import { refuse } from "./refusals.ts";

export interface GitCall extends GitOptions {
  /** What to say in place of "git failed". */
  readonly failure?: string;
}

/** What git printed, without its last newline. */
export async function git(folder: string, args: readonly string[], call: GitCall = {}): Promise<string> {
  const output = await runGit(folder, args, call);
  if (!output) {
    throw refuse("no-git", "Publishing needs git, and there is none on PATH.", "Install git, or use: gil run apply");
  }
  if (output.success) return decode(output.stdout).replace(/\n$/, "");
  throw refuse(
    "cannot-publish",
    `${call.failure ?? "git failed"}: ${decode(output.stderr).trim()}`,
    "Remove that cause, then run the command again.",
  );
}
