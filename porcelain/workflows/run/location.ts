import { join, resolve } from "node:path";
import { refusal } from "../../../plumbing/cli/refusal.ts";
import { quotePath, shellWord } from "../../../plumbing/cli/text.ts";
import { isWithin, realOrGiven } from "../../../plumbing/store/files.ts";
import { ensureStore, findRoot, findStore, hasStore, type Place, Store } from "../../../plumbing/store/store.ts";
import { shieldFromGit } from "../../../plumbing/worktree/git-shield.ts";

/** A place, and optionally a store of the caller's choosing in place of the project's. */
export interface RunPlace extends Place {
  readonly stateDir?: string;
}

function chosenFolder({ folder, stateDir }: RunPlace): string | undefined {
  return stateDir === undefined ? undefined : realOrGiven(resolve(folder, stateDir));
}

/** The folder that a contract works on. */
export function workspaceRoot(place: Place, written: string | undefined): string {
  return written === undefined ? findRoot(place.folder) ?? place.folder : resolve(place.folder, written);
}

/** Where the store for a workspace is, or would be. */
export function stateFolderFor(place: RunPlace, root: string): string {
  const chosen = chosenFolder(place);
  if (chosen === undefined) return join(findRoot(root) ?? root, ".gil");
  if (chosen === join(root, ".gil") || !isWithin(root, chosen)) return chosen;
  throw refusal(
    "bad-location",
    `The state folder ${quotePath(chosen)} is inside the workspace, so every run would change its own base.`,
    "Give --state-dir a folder outside the workspace, or leave it out.",
  );
}

/** The store for a workspace, made if need be. */
export function ensureRunStore(place: RunPlace, root: string): Store {
  const folder = stateFolderFor(place, root);
  if (place.stateDir !== undefined && folder !== join(root, ".gil")) return Store.create(root, place, folder);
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
