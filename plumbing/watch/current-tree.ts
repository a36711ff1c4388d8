import { encode } from "../base/text.ts";
import { scanProject, type Snapshot } from "../scan/scan.ts";
import type { TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import { type WatcherClient, withWatcher } from "./client.ts";

/** With more new folders than this, the stat cache is the quicker way to their nodes. */
const MOST_NODES = 1000;

export interface UnstoredFolder {
  readonly path: string;
  readonly tree: TreeId;
  readonly node: Uint8Array;
}

export interface WatchedSnapshot extends Snapshot {
  /** Each before the folders in it. */
  readonly unstored: readonly UnstoredFolder[];
}

/** Whether the caller can do without the nodes of this folder and of all below it. */
export type IsKnown = (path: string, tree: TreeId) => boolean;

/** The watcher's tree, with the nodes that the store lacks. The watcher itself never opens the store. */
export async function askForTree(
  store: Store,
  watcher: WatcherClient,
  isKnown?: IsKnown,
): Promise<WatchedSnapshot | undefined> {
  const answer = await watcher.ask("tree");
  const unstored: UnstoredFolder[] = [];

  for (let level: (readonly [string, TreeId])[] = [["", answer.tree]];;) {
    const wanted = store.db.read(() =>
      level.filter(([path, tree]) => !isKnown?.(path, tree) && !store.objects.hasTree(tree))
    );
    if (wanted.length === 0) break;
    if (unstored.length + wanted.length > MOST_NODES) return undefined;
    const sent = await watcher.ask("nodes", wanted.map(([path]) => path));
    wanted.forEach(([path, tree], index) => unstored.push({ path, tree, node: encode(sent[index].text) }));
    level = sent.flatMap(({ subfolders }) => subfolders);
  }
  return { ...answer, unstored, nodes: () => new Map(unstored.map(({ tree, node }) => [tree, node])) };
}

/** The working tree as it is now, from the watcher if one answers. Nothing is written to the database. */
export async function currentTree(store: Store, isKnown?: IsKnown): Promise<Snapshot> {
  return await withWatcher(store.root, (watcher) => askForTree(store, watcher, isKnown)) ?? await scanProject(store);
}
