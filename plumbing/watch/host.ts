const POLL_MS = 2000;

export interface HostOptions {
  /** Called when files may have changed. */
  readonly onChange?: () => void;
}

export function hostWatcher(_root: string, { onChange }: HostOptions = {}): AsyncDisposable {
  const timer = onChange && setInterval(onChange, POLL_MS);
  return { [Symbol.asyncDispose]: () => Promise.resolve(clearInterval(timer)) };
}
