/**
 * A check such as `sh run.sh` passes if its script says so. Even one that looks like a test may be the very code to be
 * fixed, so it is not pinned. A pass that rests on a change to it then shows nothing by itself.
 */
import type { CheckReport, SelfJudged } from "../../../../plumbing/checks/check-report.ts";
import { type Check, describeCheck } from "../../../../plumbing/checks/check.ts";
import { scriptPattern } from "../../../../plumbing/checks/scripts.ts";
import type { TreeId } from "../../../../plumbing/store/id.ts";
import type { Pending } from "../state/experiment-state.ts";
import { checksOnBaseline } from "./checks-in-force.ts";
import type { MoveDraft } from "./move-draft.ts";

/** The check's judges that differ from those in `earlier`, apart from any that are pinned or that the person has freed. */
function rewrittenSince(draft: MoveDraft, earlier: TreeId, check: Check): string[] {
  const patterns = draft.ask("judges", { check, tree: earlier }).map(scriptPattern);
  if (patterns.length === 0) return [];
  const pins = { tree: earlier, protect: draft.inherited.protect, unprotect: draft.chain.unprotect };
  const changedUnder = (protect: readonly string[]): Set<string> =>
    new Set(draft.ask("composite", { pins: { ...pins, protect }, tree: draft.inherited.baseline.tree }).changed);
  return [...changedUnder([...pins.protect, ...patterns]).difference(changedUnder(pins.protect))];
}

/** The passing checks that fail once their judges are as this Experiment found them. */
export function selfJudgedIn(draft: MoveDraft, report: CheckReport): SelfJudged[] {
  const { checks, grants } = checksOnBaseline(draft);
  const entry = draft.cycle.entryTree!;
  return checks.filter((_check, index) => report.checks[index].passed).flatMap((check) => {
    const scripts = rewrittenSince(draft, entry, check);
    if (scripts.length === 0) return [];
    const tree = draft.ask("graft", { onto: report.compositeTree ?? report.tree, from: entry, paths: scripts });
    const { verdict } = draft.ask("checks", { tree, checks: [check], grants });
    return verdict === "passed" ? [] : { check: describeCheck(check), scripts };
  });
}

/** How the acceptance checks' judges have changed since the person agreed to them. */
export function acceptanceJudgesDiff(draft: MoveDraft): Pending["repin"] {
  const { checks, checksAgreedOn } = draft.chain;
  const paths = checks.flatMap((check) => rewrittenSince(draft, checksAgreedOn!, check));
  if (paths.length === 0) return null;
  const to = draft.inherited.baseline.tree;
  return { from: draft.ask("graft", { onto: to, from: checksAgreedOn!, paths }), to };
}
