/** How often to look when no event can be waited for. */
export const POLL_MS = 2000;

/** Ends early, and quietly, when the signal is aborted. */
export function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(end, signal.aborted ? 0 : milliseconds);
    function end(): void {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      resolve();
    }
    signal.addEventListener("abort", end);
  });
}

/** Calls `end` when the signal is aborted, or at once if it has been. */
export function onAbort(signal: AbortSignal, end: () => void): Disposable {
  if (signal.aborted) end();
  signal.addEventListener("abort", end);
  return { [Symbol.dispose]: () => signal.removeEventListener("abort", end) };
}
