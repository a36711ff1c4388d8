import type { Store } from "../../store/store.ts";
import { keepOpen } from "../process/descriptors.ts";
import { type Identity, isGone } from "../process/identity.ts";
import { Scratch } from "./scratch.ts";

/** Past this many, the next process waits, so that what is left on the disk stays bounded. */
const MOST_BEHIND = 8;

/**
 * Keeps a sandbox's mounts after its last process has gone, and returns what lets them go. Unmounting an overlay syncs
 * the disk under it, which the dying sandbox would otherwise do before it could be seen to have ended.
 */
function keepMounts({ pid }: Identity): () => Promise<unknown> {
  return keepOpen(`/proc/${pid}/ns/mnt`);
}

interface Sandbox {
  readonly identity: Identity;
  unmount(): Promise<unknown>;
}

/** Disposing of it starts the clearing up. */
export interface Loan extends AsyncDisposable {
  readonly scratch: Scratch;
  /** To be called before the process is released. */
  started(identity: Identity): void;
}

/** Clears up after each of many processes while the next ones run. */
export class Clearing implements Disposable {
  readonly #behind = new Map<Scratch, Promise<unknown>>();
  readonly #renewed: Scratch[] = [];

  constructor(private readonly store: Store) {}

  lend(): Loan {
    const scratch = this.#renewed.pop() ?? new Scratch(this.store);
    let sandbox: Sandbox | undefined;
    return {
      scratch,
      started(identity: Identity): void {
        sandbox = { identity, unmount: keepMounts(identity) };
        scratch.noteUntouched();
      },
      [Symbol.asyncDispose]: async () => {
        this.#behind.set(scratch, this.#clear(scratch, sandbox).finally(() => this.#behind.delete(scratch)));
        while (this.#behind.size > MOST_BEHIND) await Promise.race(this.#behind.values());
      },
    };
  }

  [Symbol.dispose](): void {
    for (const scratch of [...this.#behind.keys(), ...this.#renewed]) scratch[Symbol.dispose]();
  }

  /** A sandbox that outlived its time could still write in its folders, so they are never lent again. */
  async #clear(scratch: Scratch, sandbox: Sandbox | undefined): Promise<void> {
    // What is removed before the unmount never has to reach the disk.
    const isRenewed = sandbox && isGone(sandbox.identity) && await scratch.renew();
    await sandbox?.unmount();
    if (isRenewed) this.#renewed.push(scratch);
    else await scratch[Symbol.asyncDispose]();
  }
}
