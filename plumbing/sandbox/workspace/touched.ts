import { join } from "node:path";
import { setMode } from "../../base/files.ts";
import { OWNER_ACCESS } from "../../restore/checkout.ts";
import { requireReadable, type Scan, scannedTrees } from "../../scan/scan.ts";
import type { TreeId } from "../../store/id.ts";
import type { Store } from "../../store/store.ts";
import { diffTrees } from "../../store/tree-diff.ts";
import { parentPath } from "../../store/tree.ts";
import { folderReader } from "../../system/folder-reader.ts";
import type { Status } from "../../system/listing.ts";

const UNNAMED: Status = { kind: "special", mode: 0, size: 0, stamp: "" };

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

/** Scans a folder, opening up whatever a process made unreadable. `left` has those paths as the process left them. */
async function scanOpening(
  folder: string,
  scan: () => Promise<Scan>,
): Promise<{ found: Scan; left: Map<string, Status> }> {
  const left = new Map<string, Status>();
  setMode(folder, OWNER_ACCESS);
  for (;;) {
    const found = await scan();
    const closed = found.unreadable.filter(({ path }) => !left.has(path));
    if (closed.length === 0) return { found: requireReadable(found), left };
    for (const { path } of closed) {
      const status = folderReader().status(join(folder, path))!;
      left.set(path, status);
      grantAccess(join(folder, path), status);
    }
  }
}

/** For a workspace that is a whole copy: the paths at which a scan of it differs from the tree that it began as. */
export async function touchedInCopy(
  store: Store,
  folder: string,
  tree: TreeId,
  scan: () => Promise<Scan>,
): Promise<Touched[]> {
  const { found, left } = await scanOpening(folder, scan);
  const paths = [...diffTrees(scannedTrees(found, store), tree, found.tree), ...found.leftAlone].map(({ path }) =>
    path
  );
  for (const { path, reason } of found.leftAlone) if (reason === "name") left.set(path, UNNAMED);

  return [...new Set([...paths, ...left.keys()])].sort().map((path) => {
    // If its parent is no longer a real folder, looking at the path could follow a link out of the workspace.
    if (!found.records.has(parentPath(path))) return { path };
    return { path, status: left.get(path) ?? folderReader().status(join(folder, path)) };
  });
}
