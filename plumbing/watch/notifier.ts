import { onAbort, pause } from "../base/async.ts";
import { POLL_MS } from "./messages.ts";
import type { Watcher } from "./watcher.ts";

const DEBOUNCE_MS = 100;
/** Looking ahead of being asked takes at most a fifth of a core, however busy the project is. */
const IDLE_MS_PER_BUSY_MS = 4;

/** Does the watcher's work that nobody asks for: telling subscribers of changes, and restarting after missed events. */
export class Notifier {
  /** Each listener, with the version of the tree that it was last told of. */
  readonly #listeners = new Map<() => void, number | undefined>();
  #woken = Promise.withResolvers<void>();

  readonly wake = (): void => this.#woken.resolve();

  /** The listener is called once to begin with, for whatever changed before it came. */
  subscribe(listener: () => void): Disposable {
    this.#listeners.set(listener, undefined);
    this.wake();
    return { [Symbol.dispose]: () => void this.#listeners.delete(listener) };
  }

  async run(watcher: Watcher, shouldContinue: () => boolean, signal: AbortSignal): Promise<void> {
    using _stop = onAbort(signal, this.wake);
    for (let idleMs = DEBOUNCE_MS;;) {
      const timer = this.#listeners.size > 0 && watcher.hasUnwatchedFolders
        ? setTimeout(this.wake, POLL_MS)
        : undefined;
      await this.#woken.promise;
      clearTimeout(timer);
      await pause(idleMs, signal);
      this.#woken = Promise.withResolvers();
      if (signal.aborted || !shouldContinue()) return;
      // With nobody to tell, a changed file is not read until somebody asks.
      if (this.#listeners.size === 0 && !watcher.hasMissedEvents) continue;

      const startedAt = performance.now();
      await watcher.scan();
      idleMs = Math.max(DEBOUNCE_MS, (performance.now() - startedAt) * IDLE_MS_PER_BUSY_MS);
      this.#notify(watcher.version);
    }
  }

  #notify(version: number): void {
    for (const [listener, notified] of this.#listeners) {
      this.#listeners.set(listener, version);
      if (notified !== version) listener();
    }
  }
}
