import { basename, dirname, join, resolve } from "node:path";
import { type Refusal, refusal } from "../../../plumbing/cli/refusal.ts";
import { quotePath, shellWord } from "../../../plumbing/cli/text.ts";
import { exists, isFolder, isWithin, realOrGiven } from "../../../plumbing/store/files.ts";
import { ensureStore, findRoot, findStore, hasStore, type Place, Store } from "../../../plumbing/store/store.ts";
import { shieldFromGit } from "../../../plumbing/worktree/git-shield.ts";

/** A place, and optionally a store of the caller's choosing in place of the project's. */
export interface RunPlace extends Place {
  readonly stateDir?: string;
}

/** Where a path leads, even if its last folders have yet to be made. */
function destinationOf(path: string): string {
  return exists(path) ? realOrGiven(path) : join(destinationOf(dirname(path)), basename(path));
}

function unfitStateFolder(folder: string, why: string): Refusal {
  return refusal(
    "bad-location",
    `The state folder ${quotePath(folder)} ${why}.`,
    "Give --state-dir a new folder outside the workspace, or leave it out.",
  );
}

function chosenFolder({ folder, stateDir }: RunPlace): string | undefined {
  return stateDir === undefined ? undefined : destinationOf(resolve(folder, stateDir));
}

/** The folder that a contract works on. */
export function workspaceRoot(place: Place, written: string | undefined): string {
  return written === undefined ? findRoot(place.folder) ?? place.folder : resolve(place.folder, written);
}

/** Where the store for a workspace is, or would be. */
export function stateFolderFor(place: RunPlace, root: string): string {
  const chosen = chosenFolder(place);
  if (chosen === undefined) return join(findRoot(root) ?? root, ".gil");
  if (chosen === join(root, ".gil")) return chosen;
  if (isWithin(root, chosen)) {
    throw unfitStateFolder(chosen, "is inside the workspace, so every run would change its own base");
  }
  return requireStateFolder(chosen);
}

/** The real path of a folder that the user named, if a store may be kept in it. */
export function requireStateFolder(path: string): string {
  const chosen = destinationOf(path);
  if (exists(chosen) && !isFolder(chosen)) throw unfitStateFolder(chosen, "is not a folder");
  // gil deletes from its cache as it sees fit.
  if (exists(join(chosen, "cache")) && !exists(join(chosen, "store"))) {
    throw unfitStateFolder(chosen, "already has a cache that is not gil's");
  }
  return chosen;
}

/** The store for a workspace, made if need be. */
export function ensureRunStore(place: RunPlace, root: string): Store {
  const folder = stateFolderFor(place, root);
  if (place.stateDir !== undefined && folder !== join(root, ".gil")) {
    // The caller's folder may be open to others, and the cache holds a copy of the project.
    for (const name of ["store", "cache"]) Deno.mkdirSync(join(folder, name), { recursive: true, mode: 0o700 });
    return Store.create(root, place, folder);
  }
  using own = ensureStore({ ...place, folder: root });
  shieldFromGit(own);
  return new Store(root, place, folder);
}

/** The store that holds the caller's runs, for reading them. */
export function findRunStore(place: RunPlace): Store | undefined {
  const chosen = chosenFolder(place);
  if (chosen === undefined) return findStore(place);
  return hasStore(chosen) ? new Store(place.folder, place, chosen) : undefined;
}

/** A `gil run` command line that reaches this store from where the caller stands. */
export function commandLine(store: Store, ...words: string[]): string {
  const isNearest = store.folder === join(findRoot(store.place.folder) ?? store.place.folder, ".gil");
  return ["gil", "run", ...words, ...(isNearest ? [] : ["--state-dir", store.folder])].map(shellWord).join(" ");
}
