/** A change is seldom alone: a move writes several events, and an editor several files. */
const SETTLE_MS = 20;
const LEAST_GAP_MS = 150;

/** A version that moves on whenever something that a page shows may have changed. */
export class ChangeNotifier {
  /** So that a version from an earlier process is never taken for the present one. */
  readonly #epoch = crypto.randomUUID().slice(0, 8);
  readonly #waiting = new Set<() => void>();
  #count = 0;
  #lastAt = -Infinity;
  #isDue = false;

  get version(): string {
    return `${this.#epoch}.${this.#count}`;
  }

  announce(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    setTimeout(() => {
      [this.#isDue, this.#lastAt] = [false, performance.now()];
      this.#count++;
      for (const wake of this.#waiting) wake();
    }, Math.max(SETTLE_MS, this.#lastAt + LEAST_GAP_MS - performance.now()));
  }

  /** Waits until the version is no longer `seen`, the time is up, or the caller has gone. */
  async after(seen: string | null, timeoutMs: number, signal?: AbortSignal): Promise<void> {
    if (seen !== this.version || signal?.aborted) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const wake = (): void => resolve();
    const timer = setTimeout(wake, timeoutMs);
    signal?.addEventListener("abort", wake);
    this.#waiting.add(wake);
    await promise;
    this.#waiting.delete(wake);
    signal?.removeEventListener("abort", wake);
    clearTimeout(timer);
  }
}
