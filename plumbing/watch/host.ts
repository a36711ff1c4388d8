import { maxNewWorkers, startWorker } from "../base/threads.ts";
import { type FromWatcher, POLL_MS, type Role, type ToWatcher } from "./messages.ts";

/** A worker in the middle of a scan receives no messages, and its host must not wait for it. One that watches has a socket to remove. */
const STOP_WITHIN_MS = { starting: 1000, watching: 5000 };

export interface HostOptions {
  /** Called when files may have changed. Where they cannot be watched, it is called every few seconds. */
  readonly onChange?: () => void;
  readonly onRole?: (role: Role) => void;
  /** By default, half of the user's inotify watches. */
  readonly mostWatches?: number;
}

/**
 * Offers this process as the project's watcher until disposed. The watcher has a thread of its own, so that a busy host
 * neither keeps clients waiting nor lets the event queue overflow.
 */
export function hostWatcher(root: string, { onChange, onRole, mostWatches }: HostOptions = {}): AsyncDisposable {
  const stopped = Promise.withResolvers<void>();
  let lastRole: Role["role"] | undefined;
  let timer: ReturnType<typeof setInterval> | undefined;

  function takeRole(role: Role): void {
    if (role.role === lastRole) return;
    lastRole = role.role;
    clearInterval(timer);
    if (role.role === "unable" && onChange) timer = setInterval(onChange, POLL_MS);
    onRole?.(role);
  }

  if (maxNewWorkers() === 0) {
    takeRole({ role: "unable", cause: "the limit on memory (ulimit -d) leaves no room for its thread" });
    return { [Symbol.asyncDispose]: () => Promise.resolve(clearInterval(timer)) };
  }

  const worker = startWorker("watch-worker", import.meta.url);
  worker.onmessage = ({ data }: MessageEvent<FromWatcher>) => {
    if (data === "stopped") stopped.resolve();
    else if (data === "change") onChange?.();
    else takeRole(data);
  };
  worker.onerror = (event) => {
    event.preventDefault();
    takeRole({ role: "unable", cause: event.message });
    stopped.resolve();
  };
  worker.postMessage({ root, wantsChanges: onChange !== undefined, mostWatches } satisfies ToWatcher);

  return {
    async [Symbol.asyncDispose](): Promise<void> {
      worker.onmessage = ({ data }: MessageEvent<FromWatcher>) => data === "stopped" && stopped.resolve();
      worker.postMessage("stop" satisfies ToWatcher);
      const deadline = setTimeout(stopped.resolve, STOP_WITHIN_MS[lastRole === "watching" ? lastRole : "starting"]);
      await stopped.promise;
      clearTimeout(deadline);
      clearInterval(timer);
      worker.terminate();
    },
  };
}
