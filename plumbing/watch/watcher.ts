import { join } from "node:path";
import { repositoryAround, repositoryAt } from "../git/repository.ts";
import { repositoryInputs, ruleFilesOf, Rules } from "../ignore/ignore-file-rules.ts";
import type { RuleInputs, StatCache } from "../scan/folder-record.ts";
import { type Scan, scanWithCache, type Snapshot } from "../scan/scan.ts";
import { mountsWithin } from "../system/mounts.ts";
import type { Coverage } from "./messages.ts";
import { type ScanContext, scanContextOf } from "./scan-context.ts";
import { WatchedFolders } from "./watched-folders.ts";

/** Mounting raises no event, so the mounts in the project are compared instead. */
function mountsIn(root: string): string {
  return JSON.stringify(mountsWithin(root));
}

function halfOfAllWatches(): number {
  return Number(Deno.readTextFileSync("/proc/sys/fs/inotify/max_user_watches")) >> 1;
}

function isAlike(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

function isSameSnapshot(a: Snapshot, b: Snapshot): boolean {
  const isSameList = <Item>(x: readonly Item[], y: readonly Item[]): boolean =>
    x.length === y.length &&
    x.every((item, index) => isAlike(item, y[index]));
  return a.tree === b.tree && isSameList(a.leftAlone, b.leftAlone) && isSameList(a.unreadable, b.unreadable);
}

export interface WatcherOptions {
  readonly root: string;
  readonly marker: string;
  readonly mostWatches?: number;
  /** Called after events that matter. */
  readonly onInvalidate: () => void;
}

/**
 * A project's tree, kept in memory. Every answer comes from the ordinary scan, reading through `WatchedFolders`, so there
 * is no second account of what a tree holds.
 */
export class Watcher implements AsyncDisposable {
  #folders: WatchedFolders;
  #mounts: string;
  #last?: Scan;
  #repositories: readonly string[] = [];
  #running: Promise<unknown> = Promise.resolve();
  #next?: Promise<Scan>;
  #restarts = 0;
  #isEnded = false;
  /** Raised by each scan that finds something other than the last did. */
  version = 0;

  /** `cache` is from a scan that found nothing unreadable, or empty. */
  constructor(private readonly options: WatcherOptions, private cache: StatCache) {
    this.#mounts = mountsIn(options.root);
    this.#folders = this.#newFolders(options.mostWatches ?? halfOfAllWatches());
  }

  get hasMissedEvents(): boolean {
    return this.#folders.hasMissedEvents;
  }

  /** Whether some files can change with no event. */
  get hasUnwatchedFolders(): boolean {
    return this.#folders.unwatchedCount > 0;
  }

  /** The tree at some moment after this call. */
  scan(): Promise<Scan> {
    // All who ask while one scan is running share the next, so clients that gave up leave no backlog.
    this.#next ??= this.#running.then(() => {
      this.#next = undefined;
      return this.#scan();
    });
    this.#running = this.#next.catch(() => this.#folders.hasMissedEvents = true);
    return this.#next;
  }

  /** Whether another process would have found what the last scan did. */
  agreesWith({ user, mounts }: ScanContext): boolean {
    const { root } = this.options;
    const own = scanContextOf(root);
    if (mounts !== own.mounts) return false;
    if (isAlike(user, own.user)) return true;
    const repositories = [repositoryAround(root), ...this.#repositories.map((path) => repositoryAt(join(root, path)))];
    return repositories.every((each) => isAlike(ruleFilesOf(each, user), ruleFilesOf(each)));
  }

  async coverage(): Promise<Coverage> {
    const { records } = await this.scan();
    this.#folders.catchUp();
    const { recheckedCount: recheckedFolders, watchCount: watches } = this.#folders;
    return { process: Deno.pid, folders: records.size, recheckedFolders, watches, restarts: this.#restarts };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isEnded = true;
    await this.#running;
    await this.#folders[Symbol.asyncDispose]();
  }

  #newFolders(mostWatches: number): WatchedFolders {
    return new WatchedFolders(this.options.root, this.options.marker, mostWatches, this.options.onInvalidate);
  }

  async #scan(): Promise<Scan> {
    if (this.#isEnded) throw new Error("The watcher has ended.");
    const { root } = this.options;
    const mounts = mountsIn(root);
    if (mounts !== this.#mounts || !this.#folders.catchUp()) await this.#restart(mounts);

    const rules = await Rules.around(root);
    if (this.#last && this.#folders.isUpToDate && this.#hasSameRules(rules)) return this.#last;

    const scan = await this.#folders.pass(() => scanWithCache(root, rules, this.cache, this.#folders));
    if (scan.unreadable.length === 0) this.cache = scan.records;
    else this.#folders.invalidateAll();
    this.#repositories = [...scan.records.keys().filter((path) => scan.records.get(path)!.inputs.hasRepository)];
    if (!this.#last || !isSameSnapshot(this.#last, scan)) this.version++;
    return this.#last = scan;
  }

  async #restart(mounts: string): Promise<void> {
    const old = this.#folders;
    this.#folders = this.#newFolders(old.mostWatches);
    this.#mounts = mounts;
    this.#restarts++;
    await old[Symbol.asyncDispose]();
  }

  /** What decides verdicts from outside the watched folders is read again: the rules around them, and git's own files. */
  #hasSameRules(rules: Rules): boolean {
    const isAsScanned = (path: string, inputs: RuleInputs): boolean =>
      Object.entries(inputs).every(([key, value]) => this.cache.get(path)?.inputs[key as keyof RuleInputs] === value);
    return isAsScanned("", rules.signature) &&
      this.#repositories.every((path) =>
        isAsScanned(path, repositoryInputs(repositoryAt(join(this.options.root, path))))
      );
  }
}
