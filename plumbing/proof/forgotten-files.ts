/** Lets a proof go on when `gil forget` has erased the old form of a changed file. */
import { listPaths } from "../base/text.ts";
import { type Check, checkId } from "../checks/check.ts";
import type { TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import { graftPaths } from "../store/tree-edit.ts";
import { lastProof } from "./events.ts";
import { type Doubt, isPassing } from "./proof.ts";
import { sidesOf } from "./split-change.ts";

interface Compared {
  readonly base: TreeId;
  readonly tree: TreeId;
  readonly agreed?: TreeId;
}

/** The old trees, in which each erased file has its new form. */
export function withoutForgotten(store: Store, { base, tree, agreed }: Compared): Compared & { forgotten: string[] } {
  const forgotten = new Set<string>();
  function replaced(old: TreeId): TreeId {
    const erased = sidesOf(store, old, tree).changed.filter(({ before }) =>
      before && store.objects.isForgotten(before.id)
    );
    const paths = erased.map(({ path }) => path);
    for (const path of paths) forgotten.add(path);
    return paths.length > 0 ? graftPaths(store, old, tree, paths) : old;
  }
  return { tree, base: replaced(base), agreed: agreed && replaced(agreed), forgotten: [...forgotten] };
}

/** Such an edit can hide anything, unless this very change passed while the file could still be read. */
export function forgottenDoubts(
  store: Store,
  { base, tree }: Compared,
  checks: readonly Check[],
  forgotten: readonly string[],
): Doubt[] {
  if (forgotten.length === 0) return [];
  const last = lastProof(store);
  const hasPassed = last?.base === base && last.tree === tree && isPassing(last.verdict) &&
    checks.every((check) => last.checks.some(({ id }) => id === checkId(check)));
  if (hasPassed) return [];
  const message = `gil forget erased the old form of ${listPaths(forgotten)}, so that edit could not be judged. ` +
    "See whether it is right.";
  return [{ kind: "base-unknown", message, paths: [], tests: [] }];
}
