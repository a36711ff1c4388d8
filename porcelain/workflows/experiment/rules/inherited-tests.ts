/**
 * An earlier Experiment may have added cases to a pinned file. The pin moves only with the person's approval, so those
 * cases are not in it, and a later Experiment could otherwise pass by taking them out again.
 */
import type { CheckReport } from "../../../../plumbing/checks/check-report.ts";
import type { TreeId } from "../../../../plumbing/store/id.ts";
import { type InheritedState, stepRef } from "../state/experiment-state.ts";
import { checksOnBaseline } from "./checks-in-force.ts";
import type { MoveDraft } from "./move-draft.ts";

/** The entry tree, less what the person has approved another content for since. */
function inheritedTree(draft: MoveDraft, atDefine: InheritedState): TreeId {
  const pinned = draft.inherited.pinned!;
  const paths = draft.ask("changes", { from: atDefine.pinned!, to: pinned }).map(({ path }) => path);
  for (let number = atDefine.adoptions + 1; number <= draft.inherited.adoptions; number++) {
    paths.push(...draft.adoptionAt(number).repinned);
  }
  return draft.ask("graft", { onto: atDefine.baseline.tree, from: pinned, paths, lenient: true });
}

/** The checks with the tests as this Experiment found them, unless `observed` already shows how that goes. */
export function checksWithInheritedTests(draft: MoveDraft, observed: CheckReport): CheckReport | undefined {
  const { pins, tree, ...request } = checksOnBaseline(draft);
  const atDefine = draft.stepAt(stepRef(draft.cycle, 1))!.closed!.inherited;
  if (!pins || !atDefine.pinned || atDefine.pinned === atDefine.baseline.tree) return undefined;

  const composite = draft.ask("composite", { pins: { ...pins, tree: inheritedTree(draft, atDefine) }, tree });
  if (composite.tree === tree || composite.tree === observed.compositeTree) return undefined;
  const report = draft.ask("checks", { ...request, tree: composite.tree });
  return { ...report, changedPins: composite.changed, addedConfiguration: composite.added };
}
