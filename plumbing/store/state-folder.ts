import { basename, dirname, join, resolve } from "node:path";
import { exists, isFolder, isWithin, realOrGiven } from "../base/files.ts";
import { type Refusal, refusal } from "../base/refusal.ts";
import { quotePath } from "../base/text.ts";
import { protectFromGit } from "./protect-from-git.ts";
import { ensureStore, type Place, projectRoot, Store } from "./store.ts";

/** A place, and optionally a store of the caller's choosing in place of the project's. */
export interface StatePlace extends Place {
  readonly stateDir?: string;
}

/** Where a path leads, even if its last folders have yet to be made. */
function destinationOf(path: string): string {
  return exists(path) ? realOrGiven(path) : join(destinationOf(dirname(path)), basename(path));
}

function badStateFolder(folder: string, why: string): Refusal {
  return refusal(
    "bad-location",
    `The state folder ${quotePath(folder)} ${why}.`,
    "Give --state-dir a new folder outside the workspace, or leave it out.",
  );
}

export function chosenFolder({ folder, stateDir }: StatePlace): string | undefined {
  return stateDir === undefined ? undefined : destinationOf(resolve(folder, stateDir));
}

/** Where the store for a workspace is, or would be. */
export function stateFolderFor(place: StatePlace, root: string): string {
  const chosen = chosenFolder(place);
  if (chosen === undefined) return join(projectRoot(root), ".gil");
  if (chosen === join(root, ".gil")) return chosen;
  if (isWithin(root, chosen)) {
    throw badStateFolder(
      chosen,
      "is inside the workspace, so gil would take its own records for the workspace's files",
    );
  }
  return requireStateFolder(chosen);
}

/** The real path of a folder that the user named, if a store may be kept in it. */
export function requireStateFolder(path: string): string {
  const chosen = destinationOf(path);
  if (exists(chosen) && !isFolder(chosen)) throw badStateFolder(chosen, "is not a folder");
  // gil deletes from its cache as it sees fit.
  if (exists(join(chosen, "cache")) && !exists(join(chosen, "store"))) {
    throw badStateFolder(chosen, "already has a cache that is not gil's");
  }
  return chosen;
}

/** The store for a workspace, made if need be. */
export function ensureStateStore(place: StatePlace, root: string): Store {
  const folder = stateFolderFor(place, root);
  if (place.stateDir !== undefined && folder !== join(root, ".gil")) {
    // The caller's folder may be open to others, and the cache holds a copy of the project.
    for (const name of ["store", "cache"]) Deno.mkdirSync(join(folder, name), { recursive: true, mode: 0o700 });
    return Store.create(root, place, folder);
  }
  using own = ensureStore({ ...place, folder: root });
  protectFromGit(own);
  return new Store(root, place, folder);
}
