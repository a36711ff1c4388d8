/** Which checks are running now, so that `status` can say so and a second request can wait for the first. */
import { sleep } from "../base/async.ts";
import { ifPossible, namesIn, writeAll } from "../base/files.ts";
import { encode } from "../base/text.ts";
import { tryLock } from "../store/lock.ts";
import type { Store } from "../store/store.ts";

const POLL_MS = 50;

export interface RunningCheck {
  readonly command: string;
  readonly startedAt: string;
}

/** Marks a piece of work as running until the result is disposed of. Undefined if it is running already. */
export function markRunning(store: Store, work: string, command: string): Disposable | undefined {
  Deno.mkdirSync(store.cached("running"), { recursive: true });
  const path = store.cached("running", work);
  const lock = tryLock(path);
  if (!lock) return undefined;
  lock.truncateSync();
  writeAll(lock, encode(JSON.stringify({ command, startedAt: new Date().toISOString() } satisfies RunningCheck)));
  return {
    [Symbol.dispose](): void {
      ifPossible(() => Deno.removeSync(path));
      lock.close();
    },
  };
}

/** Waits until nobody else is doing this work, and marks it as running. */
export async function awaitTurn(
  store: Store,
  work: string,
  command: string,
  signal?: AbortSignal,
): Promise<Disposable> {
  while (true) {
    const mark = markRunning(store, work, command);
    if (mark) return mark;
    store.place.progress?.(`Waiting for ${command}, which another gil command is running`, true);
    await sleep(POLL_MS);
    signal?.throwIfAborted();
  }
}

function readIfLocked(path: string): RunningCheck | undefined {
  using file = Deno.openSync(path);
  return file.tryLockSync(false) ? undefined : JSON.parse(Deno.readTextFileSync(path));
}

/** A mark can be half written, or gone, by the time that it is read. */
export function runningChecks(store: Store): RunningCheck[] {
  const paths = namesIn(store.cached("running")).map((name) => store.cached("running", name));
  return paths.flatMap((path) => ifPossible(() => readIfLocked(path)) ?? []);
}
