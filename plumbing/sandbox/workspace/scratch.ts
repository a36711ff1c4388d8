import { basename, join } from "node:path";
import { ifPossible, lstat, namesIn, removeAll, setMode } from "../../base/files.ts";
import { tryLock } from "../../store/lock.ts";
import type { Store } from "../../store/store.ts";
import { noteAsUntouched } from "./untouched.ts";

const PREFIX = "run-";
const OUTSIDE_NOTE = "outside";

/** Once for each command is enough, however many processes it runs. */
const SWEPT = new WeakSet<Store>();

/**
 * Where copies of the project live. They are inside the project, where a test runner or a compiler that the user starts
 * would find them, and the one name that all such tools skip is `node_modules`.
 */
export function sandboxFolder(store: Store): string {
  const folder = store.cached("sandbox", "node_modules");
  if (lstat(folder)) return folder;
  Deno.mkdirSync(folder, { recursive: true });
  // In a set-group-id project, files would inherit a group that the sandbox does not map, and could not be written.
  setMode(folder, 0o700);
  return folder;
}

interface Lent {
  readonly path: string;
  isUntouched?: () => boolean;
}

/** Folders for one process at a time, removed afterwards. Its lock lets a later process remove what a killed one left. */
export class Scratch implements Disposable, AsyncDisposable {
  readonly #folder: string;
  readonly #lock: Disposable | undefined;
  readonly #fresh: string[] = [];
  /** These two are by the path at which they are mounted. */
  readonly #lent = new Map<string, Lent>();
  readonly #workFolders = new Map<string, string>();
  #count = 0;
  #hasOutside = false;
  #isDisposed = false;

  constructor(store: Store) {
    const parent = sandboxFolder(store);
    if (!SWEPT.has(store)) removeAbandoned(parent);
    SWEPT.add(store);
    this.#folder = join(parent, PREFIX + crypto.randomUUID());
    // Only a folder that exists is swept, so the lock is never contested.
    this.#lock = tryLock(`${this.#folder}.lock`);
    Deno.mkdirSync(this.#folder);
  }

  newFolder(): string {
    this.#fresh.push(this.#make());
    return this.#fresh.at(-1)!;
  }

  /** For writes that are thrown away. It holds nothing but the mount points that an earlier sandbox made. */
  folderFor(mountPoint: string, mode?: number): string {
    if (!this.#lent.has(mountPoint)) this.#lent.set(mountPoint, { path: this.#make(mode) });
    return this.#lent.get(mountPoint)!.path;
  }

  /** For an overlay's own use. No process can see it, and mounting clears it. */
  workFolderFor(mountPoint: string): string {
    if (!this.#workFolders.has(mountPoint)) this.#workFolders.set(mountPoint, this.#make());
    return this.#workFolders.get(mountPoint)!;
  }

  /** To be called when the sandbox is ready and its process has yet to run, if `renew` is to keep anything. */
  noteUntouched(): void {
    for (const lent of this.#lent.values()) lent.isUntouched ??= noteAsUntouched(lent.path);
  }

  /**
   * Removes every folder that the last process did anything in, and tells whether it could. Most processes leave most
   * of them alone, and making and removing those again is a tenth of the cost of a sandbox.
   */
  renew(): Promise<boolean> {
    const used = this.#fresh.splice(0);
    for (const [mountPoint, { path, isUntouched }] of this.#lent) {
      if (isUntouched?.()) continue;
      this.#lent.delete(mountPoint);
      used.push(path);
    }
    return Promise.all(used.map(removeInBackground)).then((results) => results.every(Boolean));
  }

  /** One folder outside the project, among the system's temporary files. */
  outsideFolder(): string {
    const path = Deno.realPathSync(Deno.makeTempDirSync({ prefix: outsidePrefix(this.#folder) }));
    Deno.writeTextFileSync(join(this.#folder, OUTSIDE_NOTE), path);
    this.#hasOutside = true;
    return path;
  }

  [Symbol.dispose](): void {
    this.#finish(remove);
  }

  /** Freeing disk blocks can take milliseconds, during which other processes need their supervisor. */
  async [Symbol.asyncDispose](): Promise<void> {
    // An overlay leaves a folder in each work folder that not even its owner may read.
    for (const folder of this.#workFolders.values()) ifPossible(() => setMode(join(folder, "work"), 0o700));
    const isRemoved = !this.#hasOutside && await removeInBackground(this.#folder);
    this.#finish(isRemoved ? removeLock : remove);
  }

  #make(mode: number = 0o755): string {
    const path = join(this.#folder, String(this.#count++));
    Deno.mkdirSync(path);
    setMode(path, mode);
    return path;
  }

  #finish(clear: (folder: string) => void): void {
    if (this.#isDisposed) return;
    this.#isDisposed = true;
    clear(this.#folder);
    this.#lock?.[Symbol.dispose]();
  }
}

function removeInBackground(folder: string): Promise<boolean> {
  return Deno.remove(folder, { recursive: true }).then(() => true, () => false);
}

function outsidePrefix(folder: string): string {
  return `gil-${basename(folder)}-`;
}

function remove(folder: string): void {
  const outside = ifPossible(() => Deno.readTextFileSync(join(folder, OUTSIDE_NOTE)));
  // The note is in the cache, which is not trusted to name just any folder.
  if (outside && basename(outside).startsWith(outsidePrefix(folder))) ifPossible(() => removeAll(outside));
  ifPossible(() => removeAll(folder));
  removeLock(folder);
}

function removeLock(folder: string): void {
  ifPossible(() => Deno.removeSync(`${folder}.lock`));
}

function removeAbandoned(parent: string): void {
  for (const name of namesIn(parent).filter((name) => name.startsWith(PREFIX) && !name.endsWith(".lock"))) {
    using lock = tryLock(join(parent, `${name}.lock`));
    if (lock) remove(join(parent, name));
  }
}
