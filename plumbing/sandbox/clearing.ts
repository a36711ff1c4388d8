import { keepOpen } from "./descriptors.ts";
import type { Identity } from "./identity.ts";
import type { Scratch } from "./scratch.ts";

/** Past this many, the next process waits, so that what is left on the disk stays bounded. */
const MOST_BEHIND = 8;

/**
 * Keeps a sandbox's mounts after its last process has gone, and returns what lets them go. Unmounting an overlay syncs
 * the disk under it, which the dying sandbox would otherwise do before it could be seen to have ended.
 */
function keepMounts({ pid }: Identity): () => Promise<unknown> {
  return keepOpen(`/proc/${pid}/ns/mnt`);
}

/** Clears up after each of many processes while the next ones run. */
export class Clearing implements Disposable {
  readonly #behind = new Map<Scratch, Promise<unknown>>();

  /** Takes over a scratch folder. Disposing of the result starts its removal. */
  take(scratch: Scratch): { started(identity: Identity): void } & AsyncDisposable {
    let unmount = (): Promise<unknown> => Promise.resolve();
    return {
      started: (identity) => void (unmount = keepMounts(identity)),
      [Symbol.asyncDispose]: async () => {
        const removed = unmount().then(() => scratch[Symbol.asyncDispose]());
        this.#behind.set(scratch, removed.finally(() => this.#behind.delete(scratch)));
        while (this.#behind.size > MOST_BEHIND) await Promise.race(this.#behind.values());
      },
    };
  }

  [Symbol.dispose](): void {
    for (const scratch of this.#behind.keys()) scratch[Symbol.dispose]();
  }
}
