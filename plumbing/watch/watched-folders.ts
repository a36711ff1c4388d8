import { dirname } from "node:path";
import { sleep } from "../base/async.ts";
import { ifPossible } from "../base/files.ts";
import type { Scan } from "../scan/scan.ts";
import type { Lister } from "../scan/walk.ts";
import { isLocal } from "../system/file-systems.ts";
import { folderReader } from "../system/folder-reader.ts";
import { IN, Inotify } from "../system/inotify.ts";
import { entriesOf, type Listing } from "../system/listing.ts";
import { mayBeOpenElsewhere, whileOpen } from "../system/open-file.ts";

const NAME_EVENTS = IN.create | IN.delete | IN.movedFrom | IN.movedTo;
const END_EVENTS = IN.deleteSelf | IN.moveSelf | IN.unmount | IN.ignored;
const CLOSE_EVENTS = IN.closeWrite | IN.closeNoWrite;
/** inotify merges equal events that are adjacent. A folder's `open` comes between those of its file, so all are counted. */
const FOLDER_EVENTS = NAME_EVENTS | IN.modify | IN.attrib | IN.deleteSelf | IN.moveSelf | IN.open | IN.onlyFolder;
const FILE_EVENTS = IN.modify | IN.attrib | IN.open | CLOSE_EVENTS;

/** Watching a file raises events of its own, which must not fill the queue. */
const FILES_BETWEEN_DRAINS = 500;
/** Lets events gather, so that a search through every file is not followed one wake-up at a time. */
const BATCH_MS = 2;

/** One watched inode, which hard links and bind mounts can put in several places. */
interface Watch {
  readonly descriptor: number;
  /** For a folder's watch the folder itself, and for a file's each folder that it is in. */
  readonly folders: Folder[];
  readonly isFile: boolean;
  /** Opens seen and not yet closed. */
  opens: number;
  /** Opens that its folder's watch has reported, and its own has not yet. The events of other threads can come in between. */
  folderOpens: number;
  /** Whether it may have been open before it was watched, so that its opens cannot be counted. */
  readonly wasAlreadyOpen: boolean;
}

interface Folder {
  readonly path: string;
  readonly fromRoot: string;
  readonly watch: Watch;
  readonly files: Map<string, Watch>;
  readonly subfolders: Set<Folder>;
  /** Cached for as long as it is certainly valid. */
  listing?: Listing;
  /** The last pass that came here. */
  pass: number;
}

function listAgain(path: string, known: Listing | undefined): Listing {
  return known && folderReader().matches(path, known) ? known : folderReader().list(path);
}

/**
 * Lists folders, and caches each listing until an event invalidates it. A folder's watch reports neither a write
 * through a hard link elsewhere nor one through a memory map. So each file is watched too, and one that is open is
 * always rechecked. Whatever cannot be watched is listed afresh every time.
 */
export class WatchedFolders implements Lister, AsyncDisposable {
  readonly #inotify = new Inotify();
  readonly #watches = new Map<number, Watch>();
  readonly #folders = new Map<string, Folder>();
  readonly #openFiles = new Set<Watch>();
  readonly #markerWatch: unknown;
  #hasSeenMarker = false;
  #pass = 0;
  #isUpToDate = false;
  /** How many of the last pass's folders could not be watched whole. */
  unwatchedCount = 0;
  /** Set when events may have been missed. Nothing here can be trusted from then on. */
  hasMissedEvents = false;

  /** `mostWatches` is lowered if the user runs out. `onInvalidate` is called after events that matter. */
  constructor(
    private readonly root: string,
    private readonly marker: string,
    public mostWatches: number,
    private readonly onInvalidate: () => void,
  ) {
    this.#markerWatch = this.#inotify.add(marker, IN.attrib);
    this.#listen();
  }

  get watchCount(): number {
    return this.#watches.size;
  }

  /** How many folders the next pass will list again even if nothing happens. */
  get recheckedCount(): number {
    const withOpenFiles = new Set(this.#openFiles.values().flatMap(({ folders }) => folders));
    return this.unwatchedCount + [...withOpenFiles].filter(({ listing }) => listing).length;
  }

  /** Whether the last pass is still valid, as far as the events taken in so far go. */
  get isUpToDate(): boolean {
    return this.#isUpToDate && this.#openFiles.size === 0;
  }

  /** Takes in every event up to now. The queue is in order, so that is proved when a touch of the marker comes out. */
  catchUp(): boolean {
    this.#drain();
    this.#hasSeenMarker = false;
    ifPossible(() => Deno.chmodSync(this.marker, 0o600));
    this.#drain();
    return !(this.hasMissedEvents ||= !this.#hasSeenMarker);
  }

  /** Runs a scan that reads through this, and then stops watching the folders that no longer matter. */
  async pass(scan: () => Promise<Scan>): Promise<Scan> {
    for (const { folders } of this.#openFiles) for (const folder of folders) folder.listing = undefined;
    this.#pass++;
    this.#isUpToDate = true;
    this.unwatchedCount = 0;
    const result = await scan();
    for (const folder of this.#folders.values()) {
      if (folder.pass !== this.#pass && !result.records.has(folder.fromRoot)) this.#unwatch(folder);
    }
    return result;
  }

  /** Makes the next pass list every folder afresh. */
  invalidateAll(): void {
    this.#isUpToDate = false;
    for (const folder of this.#folders.values()) folder.listing = undefined;
  }

  isUnchanged(path: string): boolean {
    return this.#folders.get(path === "" ? this.root : `${this.root}/${path}`)?.listing !== undefined;
  }

  list(path: string, cached?: Listing): Listing {
    const folder = this.#folders.get(path) ?? this.#watchFolder(path);
    if (folder) folder.pass = this.#pass;
    if (folder?.listing) return folder.listing;

    const first = listAgain(path, cached);
    if (!folder) return this.#unwatched(first);
    const names = this.#unwatchedFiles(folder, first);
    if (names.length === 0) return folder.listing = first;
    if (!this.#watchFiles(folder, names)) return this.#unwatched(first);

    // A file may have been written, made or replaced before its watch began.
    const second = listAgain(path, first);
    const isWhole = this.#isWatched(folder) && this.#unwatchedFiles(folder, second).length === 0;
    return isWhole ? folder.listing = second : this.#unwatched(second);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#inotify[Symbol.asyncDispose]();
  }

  #unwatched(listing: Listing): Listing {
    this.unwatchedCount++;
    this.#isUpToDate = false;
    return listing;
  }

  async #listen(): Promise<void> {
    while (!this.hasMissedEvents && await this.#inotify.wait()) {
      this.#drain();
      await sleep(BATCH_MS);
    }
  }

  #drain(): void {
    this.#inotify.drain((descriptor, mask, name) => this.#onEvent(descriptor, mask, name));
  }

  #onEvent(descriptor: number, mask: number, name: () => string | undefined): void {
    const watch = this.#watches.get(descriptor);
    if (watch?.isFile) this.#onFileEvent(watch, mask);
    else if (watch) {
      if (mask & IN.open) this.#countFolderOpen(watch.folders[0]?.files.get(name() ?? ""));
      else for (const folder of [...watch.folders]) this.#onFolderEvent(folder, mask, name());
    } else if (descriptor === this.#markerWatch) {
      if (this.#hasSeenMarker) this.onInvalidate();
      this.#hasSeenMarker = true;
    } else if (mask & IN.overflow) this.#markEventsMissed();
  }

  #countFolderOpen(file: Watch | undefined): void {
    if (file) file.folderOpens++;
  }

  #onFileEvent(watch: Watch, mask: number): void {
    const isOver = mask & END_EVENTS || this.#invalidatesOpenCount(watch, mask);
    if (mask & IN.open) watch.opens++;
    // An open from before the watch was reported by the folder, and never by the file.
    if (mask & CLOSE_EVENTS && --watch.opens === 0) watch.folderOpens = 0;
    if (watch.opens > 0 || watch.wasAlreadyOpen) this.#openFiles.add(watch);
    else this.#openFiles.delete(watch);
    if (mask & (IN.open | IN.closeNoWrite) && !isOver) return;

    for (const folder of watch.folders) this.#invalidate(folder);
    if (isOver) this.#remove(watch);
  }

  /** Whether the file has to be watched anew, which asks the kernel whether anyone has it open. */
  #invalidatesOpenCount(watch: Watch, mask: number): boolean {
    // An open through a link outside the project comes with no folder's, so it may stand for several.
    if (mask & IN.open) return watch.folderOpens-- <= 0;
    return (mask & IN.closeWrite) !== 0 || ((mask & IN.closeNoWrite) !== 0 && watch.opens === 0);
  }

  #onFolderEvent(folder: Folder, mask: number, name: string | undefined): void {
    this.#invalidate(folder);
    if (mask & END_EVENTS) return this.#unwatch(folder);
    if (!(mask & NAME_EVENTS) || name === undefined) return;

    const [file, subfolder] = [folder.files.get(name), this.#folders.get(`${folder.path}/${name}`)];
    folder.files.delete(name);
    if (file) this.#release(file, folder);
    if (subfolder) this.#unwatch(subfolder);
  }

  #invalidate(folder: Folder): void {
    folder.listing = undefined;
    this.#isUpToDate = false;
    this.onInvalidate();
  }

  #markEventsMissed(): void {
    this.hasMissedEvents = true;
    this.onInvalidate();
  }

  /** Only inside a watched folder, because nothing else would tell that its path has come to name another. */
  #watchFolder(path: string): Folder | undefined {
    const parent = this.#folders.get(dirname(path));
    if ((!parent && path !== this.root) || !this.#hasRoom() || !whileOpen(path, isLocal)) return undefined;
    const descriptor = this.#add(path, FOLDER_EVENTS);
    if (descriptor === undefined) return undefined;

    const watch = this.#watches.get(descriptor) ??
      { descriptor, folders: [], isFile: false, opens: 0, folderOpens: 0, wasAlreadyOpen: false };
    const folder: Folder = {
      path,
      fromRoot: path.slice(this.root.length + 1),
      watch,
      files: new Map(),
      subfolders: new Set(),
      pass: this.#pass,
    };
    this.#watches.set(descriptor, watch);
    this.#folders.set(path, folder);
    watch.folders.push(folder);
    parent?.subfolders.add(folder);
    return folder;
  }

  /** Whether they could all be watched. */
  #watchFiles(folder: Folder, names: readonly string[]): boolean {
    return this.#hasRoom(names.length) && names.every((name, index) => {
      if (index % FILES_BETWEEN_DRAINS === 0) this.#drain();
      return this.#isWatched(folder) && this.#watchFile(folder, name);
    });
  }

  #unwatchedFiles(folder: Folder, listing: Listing): string[] {
    const names = entriesOf(listing).filter(({ kind, isText }) => kind === "file" && isText).map(({ name }) => name);
    return names.filter((name) => !this.#watches.has(folder.files.get(name)?.descriptor ?? -1));
  }

  #isWatched(folder: Folder): boolean {
    return this.#folders.get(folder.path) === folder;
  }

  #watchFile(folder: Folder, name: string): boolean {
    const path = `${folder.path}/${name}`;
    const watch = whileOpen(path, (file) => {
      const descriptor = isLocal(file) ? this.#add(path, FILE_EVENTS) : undefined;
      if (descriptor === undefined) return undefined;
      // The one open is this function's own.
      const fresh = (): Watch => ({
        descriptor,
        folders: [],
        isFile: true,
        opens: 1,
        folderOpens: 0,
        wasAlreadyOpen: mayBeOpenElsewhere(file),
      });
      return this.#watches.get(descriptor) ?? fresh();
    });
    if (!watch) return false;
    this.#watches.set(watch.descriptor, watch);
    folder.files.set(name, watch);
    watch.folders.push(folder);
    return true;
  }

  #hasRoom(count: number = 1): boolean {
    return !this.hasMissedEvents && this.#watches.size + count <= this.mostWatches;
  }

  #add(path: string, mask: number): number | undefined {
    const descriptor = this.#inotify.add(path, mask);
    if (descriptor !== "full") return descriptor;
    // The user's other programs need watches too, so this starts over with half as many.
    this.mostWatches = this.#watches.size >> 1;
    this.#markEventsMissed();
  }

  #unwatch(folder: Folder): void {
    if (!this.#isWatched(folder)) return;
    folder.listing = undefined;
    this.#folders.delete(folder.path);
    this.#folders.get(dirname(folder.path))?.subfolders.delete(folder);
    for (const subfolder of folder.subfolders) this.#unwatch(subfolder);
    for (const watch of [folder.watch, ...folder.files.values()]) this.#release(watch, folder);
  }

  #release(watch: Watch, folder: Folder): void {
    watch.folders.splice(watch.folders.indexOf(folder), 1);
    if (watch.folders.length === 0) this.#remove(watch);
  }

  #remove(watch: Watch): void {
    this.#openFiles.delete(watch);
    if (this.#watches.delete(watch.descriptor)) this.#inotify.remove(watch.descriptor);
  }
}
