import type { TreeId } from "./id.ts";
import { unsharedEntries } from "./tree-node-patch.ts";
import { childPath, EMPTY_TREE, type Entry, type TreeSource } from "./tree.ts";

export interface Difference {
  readonly path: string;
  readonly before?: Entry;
  readonly after?: Entry;
}

export type ChangeKind = "added" | "modified" | "deleted" | "retyped";

export interface Change {
  readonly path: string;
  readonly change: ChangeKind;
}

export const CHANGE_LETTERS: Record<ChangeKind, string> = { added: "A", modified: "M", deleted: "D", retyped: "T" };

/** Every path whose own kind, mode or content differs, each folder before its contents. Equal subtrees are not read. */
export function diffTrees(trees: TreeSource, from: TreeId, to: TreeId): Difference[] {
  const differences: Difference[] = [];

  function compare(folder: string, oldId: TreeId, newId: TreeId): void {
    if (oldId === newId) return;
    const [oldNode, newNode] = unsharedEntries(trees(oldId).bytes, trees(newId).bytes);
    for (const name of [...new Set([...oldNode.keys(), ...newNode.keys()])].sort()) {
      const [before, after] = [oldNode.get(name), newNode.get(name)];
      const path = childPath(folder, name);
      if (!isSame(before, after)) differences.push({ path, before, after });
      compare(path, contentsOf(before), contentsOf(after));
    }
  }

  compare("", from, to);
  return differences;
}

/** Compares a folder by its mode alone. */
export function isSame(a: Entry | undefined, b: Entry | undefined): boolean {
  return a?.kind === b?.kind && a?.mode === b?.mode && (a?.kind === "folder" || a?.id === b?.id);
}

function contentsOf(entry: Entry | undefined): TreeId {
  return entry?.kind === "folder" ? entry.id : EMPTY_TREE;
}

function kindOf({ before, after }: Difference): ChangeKind {
  if (!before) return "added";
  if (!after) return "deleted";
  return before.kind === after.kind ? "modified" : "retyped";
}

/** The differences as people count them: a folder that came or went is implied by its contents, if it has any. */
export function changesOf(differences: readonly Difference[]): Change[] {
  return differences
    .filter(({ before, after }) => (before && after) || contentsOf(before ?? after) === EMPTY_TREE)
    .map((difference) => ({ path: difference.path, change: kindOf(difference) }));
}

export function changesBetween(trees: TreeSource, from: TreeId, to: TreeId): Change[] {
  return changesOf(diffTrees(trees, from, to));
}

/** For example "2 changed, 1 removed". */
export function summarizeChanges(changes: readonly Change[]): string {
  const words: Record<ChangeKind, string> = {
    added: "added",
    modified: "changed",
    retyped: "changed",
    deleted: "removed",
  };
  const groups = Object.groupBy(changes, ({ change }) => words[change]);
  const present = ["added", "changed", "removed"].filter((word) => groups[word]);
  return present.map((word) => `${groups[word]!.length} ${word}`).join(", ") || "nothing changed";
}
