import { join } from "node:path";
import { causeOf } from "../base/failure.ts";
import { ifPossible } from "../base/files.ts";
import { tryLock } from "../store/lock.ts";
import { hasStore } from "../store/store.ts";
import { isLocal } from "../system/file-systems.ts";
import { libc } from "../system/libc.ts";
import { whileOpen } from "../system/open-file.ts";
import { type Address, addressOf, privateFolder } from "./address.ts";
import { withWatcher } from "./client.ts";
import { lead } from "./lead.ts";
import type { Tell, WatchOrder } from "./messages.ts";
import { onAbort, pause, POLL_MS } from "./pace.ts";

const RETRY_MS = 100;
const LONGEST_RETRY_MS = 60_000;

function requireAddress(root: string): Address {
  if (!libc()) throw new Error("it needs Linux, with the GNU C library");
  if (!hasStore(join(root, ".gil"))) throw new Error("the project or its store has been moved or deleted");
  if (!whileOpen(root, isLocal)) throw new Error("its file system can change without this machine knowing");
  ifPossible(() => Deno.mkdirSync(privateFolder(), { mode: 0o700 }));
  const address = addressOf(root);
  if (!address) throw new Error(`${privateFolder()} is not a folder that only this user can open`);
  return address;
}

/** Passes on another host's news until that host ends. */
async function standBy({ root, wantsChanges }: WatchOrder, tell: Tell, signal: AbortSignal): Promise<void> {
  await withWatcher(root, async (watcher) => {
    using _stop = onAbort(signal, () => watcher[Symbol.dispose]());
    await watcher.ask(wantsChanges ? "changes" : "ping");
    for (;; await watcher.channel.receive()) tell("change");
  });
}

/** A suspended host keeps its lock and says nothing, so its silence proves nothing unless it also answers. */
function pollWhileUnanswered(root: string, tell: Tell): Disposable {
  const timer = setInterval(async () => {
    if (!await withWatcher(root, (watcher) => watcher.ask("ping"))) tell("change");
  }, POLL_MS);
  return { [Symbol.dispose]: () => clearInterval(timer) };
}

/** Stands by for as long as another host has the lock, and then leads. */
async function awaitTurn(order: WatchOrder, tell: Tell, signal: AbortSignal): Promise<void> {
  using stack = new DisposableStack();
  const polling = stack.use(order.wantsChanges ? pollWhileUnanswered(order.root, tell) : undefined);

  for (let retryMs = RETRY_MS; !signal.aborted; retryMs = Math.min(retryMs * 2, POLL_MS)) {
    const address = requireAddress(order.root);
    const lock = stack.use(tryLock(address.marker));
    if (lock) {
      polling?.[Symbol.dispose]();
      return await lead(order, address, lock, tell, signal);
    }
    tell({ role: "standing-by" });
    const startedAt = performance.now();
    await standBy(order, tell, signal);
    if (performance.now() - startedAt > POLL_MS) retryMs = RETRY_MS;
    await pause(retryMs, signal);
  }
}

/** Is the project's watcher whenever no other host is, until the signal is aborted. */
export async function takePart(order: WatchOrder, tell: Tell, signal: AbortSignal): Promise<void> {
  for (let retryMs = POLL_MS; !signal.aborted;) {
    try {
      await awaitTurn(order, tell, signal);
    } catch (error) {
      tell({ role: "unable", cause: causeOf(error) });
      await pause(retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS), signal);
    }
  }
}
