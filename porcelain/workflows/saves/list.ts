import { ifPossible } from "../../../plumbing/base/files.ts";
import { inspect } from "../../../plumbing/journal/projection.ts";
import {
  lastRestore,
  type SaveKind,
  type SaveRef,
  savesLeft,
  savesNewestFirst,
  WORKTREE,
} from "../../../plumbing/restore/saves.ts";
import type { TreeId } from "../../../plumbing/store/id.ts";
import { openStore, type Place } from "../../../plumbing/store/store.ts";
import { type Change, changesBetween } from "../../../plumbing/store/tree-diff.ts";
import { storedTrees } from "../../../plumbing/store/tree.ts";

export interface SaveListing {
  readonly save: SaveRef;
  readonly tree: TreeId;
  readonly at: string;
  readonly kind: SaveKind;
  readonly reason: string;
  readonly message: string | null;
  /** Against the save before it. Null for the first, and where damage hides them. */
  readonly changes: readonly Change[] | null;
}

export interface Saves {
  /** Newest first. */
  readonly saves: readonly SaveListing[];
  readonly omitted: number;
  readonly unfinishedRestore: boolean;
}

export function listSaves(place: Place, limit: number = Infinity): Saves {
  using store = openStore(place);
  const trees = storedTrees(store.objects);
  const { found, count } = inspect(store, WORKTREE, (state) => {
    return { found: savesNewestFirst(state).take(limit + 1).toArray(), count: savesLeft(state) };
  });

  const saves = found.slice(0, limit).map(({ ref, tree, at, kind, reason, message }, index): SaveListing => {
    const previous = found.at(index + 1);
    return {
      save: ref,
      tree,
      at,
      kind,
      reason,
      message,
      changes: (previous && ifPossible(() => changesBetween(trees, previous.tree, tree))) ?? null,
    };
  });
  return { saves, omitted: count - saves.length, unfinishedRestore: lastRestore(store)?.isFinished === false };
}
