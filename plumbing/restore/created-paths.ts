import { join } from "node:path";
import { namesIn } from "../base/files.ts";
import { hasBytesOf } from "../scan/read-leaf.ts";
import type { TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import type { Edit, Edits } from "../store/tree-edit.ts";
import { ancestorsOf, childPath, entryAt, storedTrees } from "../store/tree.ts";
import { folderReader } from "../system/folder-reader.ts";
import type { Status } from "../system/listing.ts";
import { storedSteps } from "./plan.ts";
import type { LastRestore } from "./saves.ts";

/**
 * The ignored paths that a restore created and that nobody has changed since. No scan shows them, so undoing that restore
 * would otherwise leave them behind.
 */
export function pathsCreatedBy(store: Store, restore: LastRestore, present: TreeId): Edits {
  if (store.objects.damageOf(restore.plan)) return new Map();
  const { files, folders } = storedSteps(store, restore.plan);
  const trees = storedTrees(store.objects);
  const created = new Map<string, Edit>();
  const statusOf = (path: string): Status | undefined => folderReader().status(join(store.root, path));
  const isUnscanned = (path: string): boolean =>
    !entryAt(trees, present, path) &&
    [...ancestorsOf(path)].reverse().every((each) => statusOf(each)?.kind === "folder");

  for (const { path, before, after } of files) {
    const status = !before && after && isUnscanned(path) && statusOf(path);
    if (status && hasBytesOf(join(store.root, path), status, after)) created.set(path, after);
  }
  for (const { path, before } of folders.toReversed()) {
    const status = before === undefined && isUnscanned(path) ? statusOf(path) : undefined;
    if (status?.kind !== "folder") continue;
    const hasOnlyCreated = namesIn(join(store.root, path)).every((name) => created.has(childPath(path, name)));
    if (hasOnlyCreated) created.set(path, { kind: "folder", mode: status.mode });
  }
  return created;
}
