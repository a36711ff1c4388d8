import { openStore, type Place } from "../../../plumbing/store/store.ts";
import { diffTrees } from "../../../plumbing/store/tree-diff.ts";
import { storedTrees } from "../../../plumbing/store/tree.ts";
import { patchesFor } from "../../../plumbing/worktree/patch.ts";
import type { Question } from "../../approval/proposal.ts";
import { digestOfPending, requirePending } from "./approval.ts";
import { lookAt } from "./look.ts";

/** The waiting proposal, as it is put to the person. */
export function pendingQuestion(place: Place): Question {
  using store = openStore(place);
  return lookAt(store, (journey) => {
    const { proposal, repin } = requirePending(journey);
    const differences = repin ? diffTrees(storedTrees(store.objects), repin.from, repin.to) : [];
    const patches = patchesFor(differences, (_path, leaf) => store.objects.read(leaf.id));
    const pinnedDiff = Array.from(
      patches,
      (patch) => (patch.isBinary ? `Binary file ${patch.path} differs\n` : patch.text()),
    ).join("");
    return { ...proposal, digest: digestOfPending(journey), pinnedDiff };
  });
}
