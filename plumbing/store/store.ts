import { dirname, join } from "node:path";
import { causeOf, damaged } from "../cli/failure.ts";
import type { Progress } from "../cli/progress.ts";
import { refusal } from "../cli/refusal.ts";
import { quotePath } from "../cli/text.ts";
import { Database } from "./database.ts";
import { exists, homeFolder, isFolder, lstat, syncFolder, upwards } from "./files.ts";
import { ObjectReader } from "./object-reader.ts";

const FOREIGN_FILES = ["walk.yaml", "state.yaml"];

/** Where a request comes from. */
export interface Place {
  /** An absolute, real path in or below the project. */
  readonly folder: string;
  /** The surface that is asking, recorded on each event: `cli`, `library`. */
  readonly source: string;
  /** What to call this process when another has to wait for it. */
  readonly command?: string;
  readonly progress?: Progress;
  /** Told of something that happened on the way, such as the rollback of an interrupted restore. */
  readonly notice?: (text: string) => void;
}

/** An open `.gil` folder. */
export class Store implements Disposable {
  readonly db: Database;
  readonly objects: ObjectReader;
  readonly #inode: number | null | undefined;

  constructor(readonly root: string, readonly place: Place) {
    this.db = new Database(this.kept("gil.db"));
    this.objects = new ObjectReader(this.db);
    this.#inode = lstat(this.db.path)?.ino;
  }

  /** A path among the things that matter. */
  kept(...names: string[]): string {
    return join(this.root, ".gil", "store", ...names);
  }

  /** A path among the things that can be deleted at any time. */
  cached(...names: string[]): string {
    return join(this.root, ".gil", "cache", ...names);
  }

  /** A deleted database keeps accepting writes, which would make "stored" a lie. */
  requireStillOnDisk(): void {
    if (lstat(this.db.path)?.ino !== this.#inode) {
      throw damaged(`${this.db.path} was deleted or replaced while in use.`);
    }
  }

  [Symbol.dispose](): void {
    this.db[Symbol.dispose]();
  }
}

/** Throws rather than pass over a `.gil` that is another program's or another user's. */
function holdsStore(folder: string): boolean {
  const dotGil = join(folder, ".gil");
  if (!isFolder(dotGil)) return false;
  const foreign = FOREIGN_FILES.find((name) => exists(join(dotGil, name)));
  if (foreign) {
    throw refusal(
      "foreign-store",
      `${quotePath(dotGil)} holds ${foreign}, so it belongs to another GIL program. It was not changed.`,
      "Use that program here, or move the folder aside and run: gil init",
    );
  }
  try {
    return Boolean(lstat(join(dotGil, "store", "gil.db")) ?? lstat(join(dotGil, "store")));
  } catch (error) {
    throw refusal(
      "disk",
      `The store ${quotePath(dotGil)} cannot be opened: ${causeOf(error)}.`,
      "Run the command as the user who owns that folder, or take it over: sudo chown -R USER .gil",
    );
  }
}

function findRoot(start: string): string | undefined {
  return upwards(start).find(holdsStore);
}

/** The store at or above the place, if there is one. */
export function findStore(place: Place): Store | undefined {
  const root = findRoot(place.folder);
  return root && exists(join(root, ".gil", "store", "gil.db")) ? new Store(root, place) : undefined;
}

export function openStore(place: Place): Store {
  const store = findStore(place);
  if (store) return store;
  throw refusal(
    "no-store",
    `There is no gil store in or above ${quotePath(place.folder)}.`,
    "In the project's folder, run gil save to keep its files, or gil next to begin an experiment.",
  );
}

/** The store at or above the place, made in the place itself when there is none. */
export function ensureStore(place: Place): Store {
  return findStore(place) ?? createStore(findRoot(place.folder) ?? place.folder, place);
}

function createStore(root: string, place: Place): Store {
  if (root === homeFolder() || dirname(root) === root) {
    throw refusal(
      "bad-location",
      `${quotePath(root)} is ${dirname(root) === root ? "a filesystem root" : "your home folder"}, not a project.`,
      "Change into the project's own folder, or name it: gil -C FOLDER ...",
    );
  }
  if (lstat(join(root, ".gil")) && !isFolder(join(root, ".gil"))) {
    throw refusal(
      "foreign-store",
      `${quotePath(join(root, ".gil"))} is not a folder, so no store can be made there. It was not changed.`,
      "Move it aside, then run the command again.",
    );
  }
  Deno.mkdirSync(join(root, ".gil", "store"), { recursive: true, mode: 0o700 });
  const store = new Store(root, place);
  for (const folder of [join(root, ".gil"), root]) syncFolder(folder);
  return store;
}
