import { join } from "node:path";
import { ifPossible, lstat } from "../store/files.ts";
import { cachePath, hasStore } from "../store/store.ts";
import { type Scan, scanFolder } from "../worktree/scan.ts";
import { type Address, addressOf } from "./address.ts";
import type { FromWatcher, WatchOrder } from "./messages.ts";
import { onAbort, pause, POLL_MS } from "./pace.ts";
import { listen } from "./server.ts";
import { Watcher } from "./watcher.ts";

const SETTLE_MS = 100;
/** Looking ahead of being asked takes at most a fifth of a core, however busy the project is. */
const REST_FOR_EACH_MS = 4;

function summaryOf({ tree, leftAlone, unreadable }: Scan): string {
  return JSON.stringify([tree, leftAlone, unreadable]);
}

/** Watches and answers, for the host that holds the marker's lock, until stopped or displaced. */
export async function lead(
  { root, wantsChanges, mostWatches }: WatchOrder,
  address: Address,
  lock: Deno.FsFile,
  tell: (message: FromWatcher) => void,
  signal: AbortSignal,
): Promise<void> {
  const dotGil = join(root, ".gil");
  const holdsMarker = (): boolean => lstat(address.marker)?.ino === lock.statSync().ino;
  const isInPlace = (): boolean => holdsMarker() && addressOf(root)?.marker === address.marker && hasStore(dotGil);
  if (!isInPlace()) return;
  const removeSocket = (): void => ifPossible(() => Deno.removeSync(address.socket));
  removeSocket();
  await using stack = new AsyncDisposableStack();
  stack.defer(() => ifPossible(() => void (holdsMarker() && Deno.removeSync(address.marker))));

  // Whatever has to be read is read before any file is watched, so that it raises no events.
  const first = await scanFolder(root, { cacheFile: join(cachePath(dotGil, root), "stat"), isCacheReadOnly: true });
  let doubt = Promise.withResolvers<void>();
  const options = { root, marker: address.marker, mostWatches, onDoubt: () => doubt.resolve() };
  const watcher = stack.use(new Watcher(options, first.unreadable.length === 0 ? first.records : new Map()));
  let told = summaryOf(await watcher.scan());

  const listeners = new Set<() => void>(wantsChanges ? [() => tell("change")] : []);
  function subscribe(listener: () => void): Disposable {
    listeners.add(listener);
    told = "";
    doubt.resolve();
    return { [Symbol.dispose]: () => void listeners.delete(listener) };
  }
  stack.use(
    listen(address.socket, { root, watcher, subscribe, isInPlace: () => isInPlace() || (doubt.resolve(), false) }),
  );
  stack.use(onAbort(signal, () => doubt.resolve()));
  tell({ role: "watching" });
  listeners.forEach((listener) => listener());

  for (let restMs = SETTLE_MS;;) {
    const timer = listeners.size > 0 && watcher.hasBlindSpots ? setTimeout(doubt.resolve, POLL_MS) : undefined;
    await doubt.promise;
    clearTimeout(timer);
    await pause(restMs, signal);
    doubt = Promise.withResolvers();
    if (signal.aborted || !isInPlace()) return;
    // With nobody to tell, a changed file is not read until somebody asks.
    if (listeners.size === 0 && !watcher.isLost) continue;

    const startedAt = performance.now();
    const summary = summaryOf(await watcher.scan());
    restMs = Math.max(SETTLE_MS, (performance.now() - startedAt) * REST_FOR_EACH_MS);
    if (summary !== told) listeners.forEach((listener) => listener());
    told = summary;
  }
}
