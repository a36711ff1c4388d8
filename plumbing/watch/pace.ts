/** How often to look when no event can be waited for. */
export const POLL_MS = 2000;

/** Ends early, and quietly, when the signal is aborted. */
export async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const timer = setTimeout(resolve, milliseconds);
  using _early = onAbort(signal, () => resolve());
  await promise;
  clearTimeout(timer);
}

/** Calls `end` when the signal is aborted, or at once if it has been. */
export function onAbort(signal: AbortSignal, end: () => void): Disposable {
  if (signal.aborted) end();
  signal.addEventListener("abort", end);
  return { [Symbol.dispose]: () => signal.removeEventListener("abort", end) };
}
