import { refusal } from "../base/refusal.ts";
import { quotePath } from "../base/text.ts";
import type { TreeId } from "./id.ts";
import { type ObjectWriter, writeObjects } from "./object-writer.ts";
import type { Store } from "./store.ts";
import { patchNode } from "./tree-node-patch.ts";
import { ancestorsOf, EMPTY_TREE, type Entry, entryAt, putNode, storedTrees } from "./tree.ts";

const IMPLIED_FOLDER_MODE = 0o755;

/** What a path should be: an entry with all below it, a folder that keeps whatever contents it has, or nothing. */
export type Edit = Entry | { readonly kind: "folder"; readonly mode: number; readonly id?: undefined } | undefined;

export type Edits = ReadonlyMap<string, Edit>;

/** The edit that gives one path this entry's own kind, mode and content, and says nothing of the paths below it. */
export function shallow(entry: Entry | undefined): Edit {
  return entry?.kind === "folder" ? { kind: "folder", mode: entry.mode } : entry;
}

/**
 * Stores the tree with the edits made. Missing parents are created. Only the folders that change are read. A caller that
 * gives its own writer commits it.
 */
export function editTree(store: Store, tree: TreeId, edits: Edits, writer?: ObjectWriter): TreeId {
  if (edits.size === 0) return tree;
  if (writer) return editFolder(store, writer, tree, [...edits]);
  return writeObjects(store.db, (own) => editFolder(store, own, tree, [...edits]));
}

function editFolder(store: Store, writer: ObjectWriter, id: TreeId, edits: readonly [string, Edit][]): TreeId {
  const node = storedTrees(store.objects)(id);
  const changed = new Map<string, Entry | undefined>();

  for (const [name, group] of Map.groupBy(edits, ([path]) => path.split("/", 1)[0])) {
    const own = group.find(([path]) => path === name);
    const below = group.filter((edit) => edit !== own).map(([path, edit]): [string, Edit] => {
      return [path.slice(name.length + 1), edit];
    });

    let entry = own ? applied(node.get(name), own[1]) : node.get(name);
    if (entry?.kind !== "folder" && !own?.[1] && below.some(([, edit]) => edit)) {
      entry = { kind: "folder", mode: IMPLIED_FOLDER_MODE, id: EMPTY_TREE };
    }
    if (entry?.kind === "folder" && (below.length > 0 || entry.id === EMPTY_TREE)) {
      entry = { ...entry, id: editFolder(store, writer, entry.id, below) };
    }

    changed.set(name, entry);
  }
  return putNode(store.objects, writer, patchNode(node.bytes, changed));
}

function applied(present: Entry | undefined, edit: Edit): Entry | undefined {
  if (!edit || edit.id !== undefined) return edit;
  return { kind: "folder", mode: edit.mode, id: present?.kind === "folder" ? present.id : EMPTY_TREE };
}

/** `onto`, with these paths and all below them as they are in `from`. A path that neither tree has is refused. */
export function graftPaths(store: Store, onto: TreeId, from: TreeId, paths: readonly string[]): TreeId {
  if (paths.includes("")) return from;
  const trees = storedTrees(store.objects);
  const edits = new Map<string, Edit>();
  for (const path of paths) {
    const entry = entryAt(trees, from, path);
    if (!entry && !entryAt(trees, onto, path)) {
      throw refusal(
        "not-found",
        `${quotePath(path)} is in neither version of the files.`,
        "See the paths with: gil diff --stat",
      );
    }
    for (const folder of entry ? ancestorsOf(path) : []) {
      const isMissing = entryAt(trees, onto, folder)?.kind !== "folder";
      if (isMissing && !edits.has(folder)) edits.set(folder, shallow(entryAt(trees, from, folder)));
    }
    edits.set(path, entry);
  }
  return editTree(store, onto, edits);
}

/** The same, passing over a path that neither tree has. */
export function graftExisting(store: Store, onto: TreeId, from: TreeId, paths: readonly string[]): TreeId {
  const isInEither = (path: string): boolean =>
    [onto, from].some((tree) => entryAt(storedTrees(store.objects), tree, path));
  return graftPaths(store, onto, from, paths.filter(isInEither));
}
