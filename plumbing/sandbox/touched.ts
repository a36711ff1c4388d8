import { join } from "node:path";
import { setMode } from "../store/files.ts";
import type { TreeId } from "../store/id.ts";
import { diffTrees } from "../store/tree-diff.ts";
import { parentPath, type TreeSource } from "../store/tree.ts";
import { folderReader } from "../worktree/folder-reader.ts";
import type { Status } from "../worktree/listing.ts";
import type { Scan } from "../worktree/scan.ts";

/** A path that a process may have changed, and what is there now. No status means that it is gone. */
export interface Touched {
  readonly path: string;
  readonly status?: Status;
}

/** A process can leave a file or folder that its owner cannot read. The mode that it left has been noted by then. */
export function grantAccess(path: string, { kind, mode }: Status): void {
  const needed = kind === "folder" ? 0o500 : 0o400;
  if (kind !== "link" && (mode & needed) !== needed) setMode(path, mode | needed);
}

/** For a workspace that is a whole copy: the paths at which a scan of it differs from the tree that it began as. */
export function touchedInCopy(trees: TreeSource, folder: string, tree: TreeId, scan: Scan): Touched[] {
  const paths = [...diffTrees(trees, tree, scan.tree), ...scan.leftAlone].map(({ path }) => path);
  const unnamed = new Set(scan.leftAlone.filter(({ reason }) => reason === "name").map(({ path }) => path));
  const special: Status = { kind: "special", mode: 0, size: 0, stamp: "" };
  return [...new Set(paths)].sort().map((path) => {
    if (unnamed.has(path)) return { path, status: special };
    // If its parent is no longer a real folder, looking at the path could follow a link out of the workspace.
    return { path, status: scan.records.has(parentPath(path)) ? folderReader().status(join(folder, path)) : undefined };
  });
}
