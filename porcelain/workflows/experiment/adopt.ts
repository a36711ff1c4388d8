import { listPaths } from "../../../plumbing/cli/text.ts";
import { requestApproval } from "./approval.ts";
import type { Deliberation } from "./deliberation.ts";
import { outOfOrder } from "./guidance.ts";
import type { Adoption, Pending } from "./model.ts";
import { isVerifying, positionOf } from "./position.ts";
import { refuse } from "./refusals.ts";
import { pinsInForce } from "./terms.ts";

/** A verdict that has been given is about the files as they were, so nothing may slip in before it is sealed. */
function requireUnsealed(draft: Deliberation): void {
  const { chain, cycle } = draft;
  const isCycleSealed = cycle.verdict === "success" && !cycle.closed;
  if (!isCycleSealed && !(chain.verdict && !chain.report)) return;
  throw refuse(
    "cannot-adopt",
    `The ${
      chain.verdict ? "Chain" : "Cycle"
    }'s verdict is about the files at ${draft.footing.baseline.ref}, so nothing can be adopted until it closes.`,
    "Put the edits aside with gil restore, close with gil next, bring them back with gil undo, then adopt them.",
  );
}

/** Takes changes that were made outside the protocol into the baseline. */
export function adopt(draft: Deliberation, reason: string, paths: readonly string[]): void {
  const position = positionOf(draft);
  if (position.at === "unstarted") throw outOfOrder(draft, "There is no baseline to adopt changes into.");
  requireUnsealed(draft);
  if (isVerifying(position) && paths.length === 0) {
    throw refuse(
      "cannot-adopt",
      "Inside Verify, gil cannot tell outside changes from the agent's own.",
      'Name them: gil adopt -m "REASON" -- PATH...',
    );
  }

  const { baseline } = draft.footing;
  const world = draft.ask("world", null);
  const after = paths.length === 0 ? world.tree : draft.ask("graft", { onto: baseline.tree, from: world.tree, paths });
  if (after === baseline.tree) {
    throw refuse("cannot-adopt", `Nothing there has changed since ${baseline.ref}.`, "See what has with: gil status");
  }

  const pins = pinsInForce(draft);
  const touched = pins && draft.ask("composite", { pins: { ...pins, tree: baseline.tree }, tree: after });
  const repinned = touched ? [...touched.changed, ...touched.added] : [];
  const adoption = { before: baseline.tree, after, commits: { from: baseline.gitHead, to: world.gitHead }, repinned };
  if (!pins || repinned.length === 0) return completeAdoption(draft, adoption, reason, null);

  if (position.at === "waiting") throw outOfOrder(draft, "");
  const heading = `Changes from outside touch pinned files (${listPaths(repinned)}). They are to be kept because:`;
  const to = draft.ask("graft", { onto: pins.tree, from: after, paths: repinned, lenient: true });
  requestApproval(draft, { kind: "adoption", adoption }, { heading, statement: reason }, { from: pins.tree, to });
}

export function completeAdoption(
  draft: Deliberation,
  adoption: Adoption,
  reason: string,
  repin: Pending["repin"],
): void {
  if (adoption.before !== draft.footing.baseline.tree) {
    throw refuse(
      "stale-proposal",
      "The baseline has moved since this adoption was proposed.",
      "Drop it with gil approve --reject, then adopt again.",
    );
  }
  draft.moveBaselineTo(adoption.after, adoption.commits.to);
  draft.emit("changes.adopted", adoption, [adoption.before, adoption.after]);
  draft.emit("adoption.explained", { reason });
  if (repin) draft.emit("tests.pinned", { tree: repin.to, protect: draft.footing.protect }, [repin.to]);
}
