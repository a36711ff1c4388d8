import { applyPatch, structuredPatch } from "diff";
import { encode } from "../base/text.ts";
import type { TreeId } from "../store/id.ts";
import { putBytes, writeObjects } from "../store/object-writer.ts";
import type { Store } from "../store/store.ts";
import { type Difference, diffTrees, isSame } from "../store/tree-diff.ts";
import { type Edit, editTree, shallow } from "../store/tree-edit.ts";
import { type Entry, entryAt, type Leaf, storedTrees } from "../store/tree.ts";
import { asText, MOST_EDITS } from "./create.ts";

export interface Reapplied {
  readonly tree: TreeId;
  /** Paths where the change did not fit, and its own version of the file was taken whole. */
  readonly conflicts: readonly string[];
}

/** Makes the change from `before` to `after` again, on another tree. */
export function reapply(store: Store, onto: TreeId, before: TreeId, after: TreeId): Reapplied {
  const trees = storedTrees(store.objects);
  const edits = new Map<string, Edit>();
  const conflicts: string[] = [];

  for (const difference of diffTrees(trees, before, after)) {
    const { path } = difference;
    const present = entryAt(trees, onto, path);
    const fits = isSame(present, difference.before) || isSame(present, difference.after);
    const merged = fits ? undefined : mergeText(store, present, difference);
    if (!fits && !merged) conflicts.push(path);
    edits.set(path, merged ?? shallow(difference.after));
  }
  return { tree: editTree(store, onto, edits), conflicts };
}

function mergeText(store: Store, present: Entry | undefined, { before, after }: Difference): Leaf | undefined {
  const [own, old, wanted] = [present, before, after].map((entry) => {
    const isReadable = entry?.kind === "file" && !store.objects.isForgotten(entry.id);
    return isReadable ? asText(store.objects.read(entry.id)) : undefined;
  });
  if (own === undefined || old === undefined || wanted === undefined) return undefined;
  const patch = structuredPatch("", "", old, wanted, "", "", { context: 2, maxEditLength: MOST_EDITS });
  const text = patch && applyPatch(own, patch);
  if (typeof text !== "string") return undefined;
  return { kind: "file", mode: after!.mode, id: writeObjects(store.db, (writer) => putBytes(writer, encode(text))) };
}
