import { onAbort, pause, POLL_MS } from "./pace.ts";
import type { Watcher } from "./watcher.ts";

const SETTLE_MS = 100;
/** Looking ahead of being asked takes at most a fifth of a core, however busy the project is. */
const REST_FOR_EACH_MS = 4;

/** Does the watcher's work that nobody asks for: telling subscribers of changes, and starting over once it is lost. */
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

  async follow(watcher: Watcher, goesOn: () => boolean, signal: AbortSignal): Promise<void> {
    using _stop = onAbort(signal, this.wake);
    for (let restMs = SETTLE_MS;;) {
      const timer = this.#listeners.size > 0 && watcher.hasBlindSpots ? setTimeout(this.wake, POLL_MS) : undefined;
      await this.#woken.promise;
      clearTimeout(timer);
      await pause(restMs, signal);
      this.#woken = Promise.withResolvers();
      if (signal.aborted || !goesOn()) return;
      // With nobody to tell, a changed file is not read until somebody asks.
      if (this.#listeners.size === 0 && !watcher.isLost) continue;

      const startedAt = performance.now();
      await watcher.scan();
      restMs = Math.max(SETTLE_MS, (performance.now() - startedAt) * REST_FOR_EACH_MS);
      this.#tellOf(watcher.version);
    }
  }

  #tellOf(version: number): void {
    for (const [listener, told] of this.#listeners) {
      this.#listeners.set(listener, version);
      if (told !== version) listener();
    }
  }
}
