import { MIB } from "../base/input.ts";
import type { TreeId } from "../store/id.ts";
import { type Difference, diffTrees } from "../store/tree-diff.ts";
import { covers, leafOf, storedTrees } from "../store/tree.ts";
import { writeInside } from "./inside.ts";
import type { Running } from "./process/gate.ts";
import { isGone } from "./process/identity.ts";
import { type Needs, type Started, startIn } from "./start.ts";

/** Enough to keep one starting while the other is taken. */
const MOST_WAITING = 2;
/** What a sandbox shows from outside the tree can be replaced while it waits, and a slow process gains nothing by it. */
const LONGEST_WAIT_MS = 1000;
/** Reading a longer command at the gate takes longer than starting afresh. */
const LONGEST_COMMAND = 16_384;
/**
 * The mirror cannot move under a waiting sandbox, so what a tree has beyond it is written, and read back, for each
 * process. Past this many paths, or bytes, it is cheaper to let the mirror catch up.
 */
const MOST_PATHS = 8;
const MOST_BYTES = MIB;

interface Waiting {
  readonly needs: Needs;
  /** Undefined if it was not started. */
  readonly started: Promise<Started | undefined>;
}

/** What turns a tree into the one that is needed, if that is little. */
function smallStepFrom(from: TreeId, { store: { objects }, tree }: Needs): Difference[] | undefined {
  const differences = diffTrees(storedTrees(objects), from, tree);
  if (differences.length > MOST_PATHS) return undefined;
  const sizes = differences.flatMap(({ after }) => leafOf(after) ?? []).map(({ id }) => objects.sizeOf(id) ?? 0);
  return sizes.reduce((sum, size) => sum + size, 0) <= MOST_BYTES ? differences : undefined;
}

/** What to write in a waiting sandbox for it to serve these needs, unless that cannot be done or is not worth doing. */
function changesFor(needs: Needs, { attachments, tree }: Needs): Difference[] | undefined {
  const hasSameMounts = attachments.length === needs.attachments.length &&
    attachments.every((attachment) => needs.attachments.includes(attachment));
  const differences = smallStepFrom(tree, needs);
  const holdsMount = ({ path }: Difference): boolean => attachments.some((each) => covers(path, each.path));
  return hasSameMounts && !differences?.some(holdsMount) ? differences : undefined;
}

/** Nothing is started for a tree that is far from the mirror's. */
async function startAhead(needs: Needs, signal?: AbortSignal): Promise<Started | undefined> {
  using mirror = await needs.borrowMirror(needs.tree);
  return smallStepFrom(mirror.tree, needs) && await startIn("overlay", needs, [], signal);
}

async function dismiss(waiting: Waiting): Promise<void> {
  await using started = await waiting.started;
  await started?.held.abandon();
}

/**
 * Starts overlay sandboxes for the next processes while earlier ones run, since starting one takes longer than a small
 * command does. Each waits at its gate with no command, and is used once. All its processes have one environment.
 */
export class Standby implements AsyncDisposable {
  readonly #waiting: Waiting[] = [];
  #dismissed: Promise<unknown> = Promise.resolve();
  #timer?: ReturnType<typeof setTimeout>;

  /** `expected` is how many processes are still to come, so that none is started for nothing after the last. */
  constructor(private expected: number) {}

  /** As `startIn` does for an overlay. */
  async start(needs: Needs, argv: readonly string[], signal?: AbortSignal): Promise<Started> {
    this.expected--;
    const taken = await this.#take(needs, argv);
    const started = taken ?? await startIn("overlay", needs, argv, signal);
    const release = async (): Promise<Running> => {
      const running = await started.held.release(taken ? argv : []);
      this.#refill(needs, signal);
      return running;
    };
    return { ...started, held: { ...started.held, release } };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.expected = 0;
    await this.#dismissAll();
  }

  async #take(needs: Needs, argv: readonly string[]): Promise<Started | undefined> {
    const [next] = this.#waiting;
    const changes = next && argv.join(" ").length <= LONGEST_COMMAND && changesFor(needs, next.needs);
    if (changes) {
      this.#waiting.shift();
      const started = await next.started;
      const identity = started?.held.identity;
      if (identity && !isGone(identity) && writeInside(needs.store, identity, changes)) return started;
      this.#waiting.push(next);
    }
    await this.#dismissAll();
  }

  #refill(needs: Needs, signal?: AbortSignal): void {
    while (this.#waiting.length < Math.min(MOST_WAITING, this.expected)) {
      // Whatever keeps one from starting is for a process that needs a sandbox to meet and report.
      this.#waiting.push({ needs, started: startAhead(needs, signal).catch(() => undefined) });
    }
    clearTimeout(this.#timer);
    if (this.#waiting.length > 0) this.#timer = setTimeout(() => this.#dismissAll(), LONGEST_WAIT_MS);
  }

  #dismissAll(): Promise<unknown> {
    clearTimeout(this.#timer);
    return this.#dismissed = Promise.allSettled([this.#dismissed, ...this.#waiting.splice(0).map(dismiss)]);
  }
}
