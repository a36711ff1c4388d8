/** Finds out which of a tree's files a sandboxed process opened, by watching the folders behind its workspace. */
import { join } from "node:path";
import { ifPossible } from "../../base/files.ts";
import type { TreeId } from "../../store/id.ts";
import type { Store } from "../../store/store.ts";
import { childPath, storedTrees, walkTree } from "../../store/tree.ts";
import { IN, Inotify } from "../../system/inotify.ts";
import type { Identity } from "../process/identity.ts";

/** Past this many, setting the watches takes longer than the knowledge is worth. */
const MOST_FOLDERS = 10_000;
/** Often enough that the kernel's queue, of 16,384 events by default, does not overflow. */
const DRAIN_EVERY_MS = 50;

/** It may name too many files, since another process can use the same layer, and never too few. */
export class OpenedFiles implements AsyncDisposable {
  readonly #folders = new Map<number, string>();
  readonly #opened = new Set<string>();
  readonly #timer = setInterval(() => this.#drain(), DRAIN_EVERY_MS);
  #isCertain = true;

  private constructor(private readonly inotify: Inotify, private readonly files: ReadonlySet<string>) {}

  /** Call it while the process is held. `layers` are the folders that its files come from. Undefined if none can be watched. */
  static watch(store: Store, tree: TreeId, layers: readonly string[], held: Identity): OpenedFiles | undefined {
    const [files, folders] = [new Set<string>(), [""]];
    for (const [path, { kind }] of walkTree(storedTrees(store.objects), tree)) {
      if (kind === "file") files.add(path);
      if (kind === "folder" && folders.push(path) > MOST_FOLDERS) return undefined;
    }
    const inotify = ifPossible(() => new Inotify());
    if (!inotify) return undefined;
    const watcher = new OpenedFiles(inotify, files);
    for (const layer of layers) for (const folder of folders) watcher.#add(layer, folder);
    watcher.#probe(join(`/proc/${held.pid}/root`, store.root));
    return watcher;
  }

  /** Call it once the process has ended. Undefined if an open may have gone unseen. */
  finish(): string[] | undefined {
    this.#drain();
    return this.#isCertain ? [...this.#opened].sort() : undefined;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    clearInterval(this.#timer);
    await this.inotify[Symbol.asyncDispose]();
  }

  #add(layer: string, folder: string): void {
    const descriptor = this.inotify.add(join(layer, folder), IN.open | IN.onlyFolder);
    if (descriptor === "full") this.#isCertain = false;
    else if (descriptor !== undefined) this.#folders.set(descriptor, folder);
  }

  /** An older kernel does not report an open through an overlay to the layer below, so one is tried. */
  #probe(view: string): void {
    const [known] = this.files;
    ifPossible(() => Deno.openSync(join(view, known)).close());
    this.#drain();
    if (!this.#opened.delete(known)) this.#isCertain = false;
  }

  #drain(): void {
    this.inotify.drain((descriptor, mask, name) => {
      if (mask & IN.overflow) this.#isCertain = false;
      const path = childPath(this.#folders.get(descriptor) ?? "", name() ?? "");
      if (this.files.has(path)) this.#opened.add(path);
    });
  }
}
