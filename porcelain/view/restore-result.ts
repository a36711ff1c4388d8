import { listPaths } from "../../plumbing/base/text.ts";
import type { Returned } from "../../plumbing/restore/return-to.ts";
import { summarizeChanges } from "../../plumbing/store/tree-diff.ts";
import { shortCommit } from "./amended-and-adopted.ts";
import { changeList, lines } from "./prose.ts";

export function renderReturned(returned: Returned, verb: "Restored" | "Returned to"): string {
  const { target, dryRun, changes, kept, forgotten, save, headMoved } = returned;
  const summary = summarizeChanges(changes);
  const undo = verb === "Restored" && save ? " Undo with: gil undo" : "";
  return lines(
    dryRun
      ? [`Going back to ${target} would leave ${summary}.`, changeList(changes, Infinity)]
      : `${verb} ${target} (${summary}).${undo}`,
    kept.length > 0 && `Kept, because ${target} ignores it: ${listPaths(kept)}`,
    forgotten.length > 0 && `Left alone, because gil forget erased it: ${listPaths(forgotten)}`,
    headMoved &&
      `git's HEAD has moved since ${target} was taken (${shortCommit(headMoved.from)} to ` +
        `${shortCommit(headMoved.to)}). gil changes files only, never commits.`,
    headMoved && save &&
      `So committed work may now be undone in: ${listPaths(changes.map(({ path }) => path))}. ` +
        `To have a file back: gil undo ${save} -- PATH`,
  );
}
