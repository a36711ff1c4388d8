import { join } from "node:path";
import { ifPossible, removeAll, setMode } from "../store/files.ts";
import type { TreeId } from "../store/id.ts";
import { acquireLock, sleep, tryLock } from "../store/lock.ts";
import type { Store } from "../store/store.ts";
import { diffTrees } from "../store/tree-diff.ts";
import { EMPTY_TREE } from "../store/tree.ts";
import { checkoutTree, writeDifferences } from "../worktree/checkout.ts";
import { FINE_GRAIN_MS } from "../worktree/listing.ts";
import { EVERYTHING, type Scan, scanFolder, scannedTrees } from "../worktree/scan.ts";
import { sandboxFolder } from "./scratch.ts";

/** Long enough for another process to write out a very large tree for the first time. */
const PATIENCE_MS = 10 * 60_000;

/** A tree written out in the cache. It is kept between runs and moved forward by difference. */
export interface Mirror extends Disposable {
  readonly folder: string;
  /** What the folder was seen to hold when this was handed out. */
  readonly tree: TreeId;
}

export function scanMirror(store: Store, folder: string): Promise<Scan> {
  return scanFolder(folder, { cacheFile: `${folder}.stat`, judge: EVERYTHING, progress: store.place.progress });
}

function isPlain(scan: Scan | undefined): scan is Scan {
  return scan?.unreadable.length === 0 && scan.leftAlone.length === 0;
}

/** Trusts nothing about the folder: it is scanned, and whatever differs from the tree is rewritten. */
async function bringTo(store: Store, folder: string, tree: TreeId): Promise<void> {
  ifPossible(() => setMode(folder, 0o755));
  const scan = await scanMirror(store, folder).catch(() => undefined);
  if (isPlain(scan) && scan.tree !== EMPTY_TREE) {
    return writeDifferences(store.objects, folder, diffTrees(scannedTrees(scan, store), scan.tree, tree));
  }

  store.place.progress?.("Preparing the sandbox's copy of the project");
  removeAll(folder);
  Deno.mkdirSync(folder);
  checkoutTree(store.objects, tree, folder);
  // Reading it all now, once it has settled, is what spares every later run from doing so.
  await sleep(FINE_GRAIN_MS + 1);
  await scanMirror(store, folder);
}

function handOut(folder: string, tree: TreeId, lock: Deno.FsFile): Mirror {
  return { folder, tree, [Symbol.dispose]: () => lock.close() };
}

async function lockAndBring(store: Store, folder: string, tree: TreeId): Promise<Deno.FsFile | undefined> {
  using onFailure = new DisposableStack();
  const lock = onFailure.use(tryLock(`${folder}.lock`));
  if (lock) await bringTo(store, folder, tree);
  onFailure.move();
  return lock;
}

/**
 * A mirror to read from, shared with other processes. A lower layer must not change under a live mount, so while others
 * are using it, it keeps their tree, and the caller makes up the difference.
 */
export async function sharedMirror(store: Store, wanted: TreeId): Promise<Mirror> {
  // The same folder as the first private mirror, so that falling back to a copy costs no second checkout.
  for (let number = 0;; number++) {
    const folder = join(sandboxFolder(store), `mirror-${number}`);
    using _turn = await acquireLock(`${folder}.turn`, store.place, PATIENCE_MS);
    using exclusive = await lockAndBring(store, folder, wanted);
    exclusive?.unlockSync();

    const shared = tryLock(`${folder}.lock`, "shared");
    if (!shared) continue;
    if (exclusive) return handOut(folder, wanted, shared);
    const scan = await scanMirror(store, folder).catch(() => undefined);
    if (isPlain(scan) && store.objects.hasTree(scan.tree)) return handOut(folder, scan.tree, shared);
    shared.close();
  }
}

/** A mirror of exactly this tree that nobody else is using, to write in. */
export async function privateMirror(store: Store, tree: TreeId): Promise<Mirror> {
  for (let number = 0;; number++) {
    const folder = join(sandboxFolder(store), `mirror-${number}`);
    using _turn = await acquireLock(`${folder}.turn`, store.place, PATIENCE_MS);
    const lock = await lockAndBring(store, folder, tree);
    if (lock) return handOut(folder, tree, lock);
  }
}
