import { oneAtATime, sleep } from "../../base/async.ts";
import type { TreeId } from "../../store/id.ts";
import type { Store } from "../../store/store.ts";
import { type Mirror, type SharedMirror, sharedMirror } from "./mirror.ts";

/** Other processes wait for a mirror that is being looked over, so it is given up if nothing has borrowed it by then. */
const LONGEST_AHEAD_MS = 5000;

/** Keeps one shared mirror locked across many processes. Nobody else can change it meanwhile, so it is scanned once. */
export class KeptMirror implements Disposable {
  #mirror?: SharedMirror;
  #firstTree?: PromiseWithResolvers<TreeId>;
  #users = 0;
  readonly #inTurn = oneAtATime();

  constructor(private readonly store: Store) {}

  /**
   * Begins the mirror's scan behind one that has begun already. The worker then goes from that to this, while this thread
   * does whatever comes before the first process.
   */
  async lookOverDuring<Result>(scanning: Promise<Result>, longestMs: number = LONGEST_AHEAD_MS): Promise<Result> {
    const { promise: tree, reject: giveUp } = this.#firstTree = Promise.withResolvers<TreeId>();
    const timer = setTimeout(giveUp, longestMs);
    tree.catch(() => {}).finally(() => clearTimeout(timer));
    // Whatever goes wrong is for a process that needs the mirror to meet and report.
    this.#inTurn(async () => this.#mirror = await sharedMirror(this.store, tree)).catch(() => {});

    const result = await scanning;
    // The mirror's stat cache has been read by now, and needs a turn of the event loop to reach the worker.
    await sleep(0);
    return result;
  }

  /** The mirror holds `tree` if no process is using it, and otherwise stays as it is. */
  borrow(tree: TreeId): Promise<Mirror> {
    this.#firstTree?.resolve(tree);
    return this.#inTurn(() => this.#lend(tree));
  }

  [Symbol.dispose](): void {
    this.#firstTree?.reject();
    this.#mirror?.[Symbol.dispose]();
    this.#mirror = undefined;
  }

  async #lend(tree: TreeId): Promise<Mirror> {
    const mirror = this.#mirror ??= await sharedMirror(this.store, tree);
    try {
      if (this.#users === 0 && mirror.tree !== tree) await mirror.moveTo(tree);
    } catch (error) {
      // What it holds is no longer known.
      this[Symbol.dispose]();
      throw error;
    }
    this.#users++;
    return { folder: mirror.folder, tree: mirror.tree, [Symbol.dispose]: () => void this.#users-- };
  }
}
