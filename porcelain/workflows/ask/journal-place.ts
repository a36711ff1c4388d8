import { join } from "node:path";
import { removeAll } from "../../../plumbing/base/files.ts";
import { ensureStateStore, stateFolderFor, type StatePlace } from "../../../plumbing/store/state-folder.ts";
import { findRoot, requireProjectFolder, Store } from "../../../plumbing/store/store.ts";
import { refuse } from "./refusals.ts";

/** The store for a turn's records, which lasts as long as `resources`. An external provider never gets the project's. */
export function openJournal(place: StatePlace, isExternal: boolean, resources: DisposableStack): Store {
  const root = findRoot(place.folder) ?? requireProjectFolder(place.folder);
  if (isExternal && place.stateDir === undefined) {
    const folder = resources.adopt(Deno.makeTempDirSync({ prefix: "gil-ask-" }), removeAll);
    // Left alone by its name, should the temporary folder lie inside the project.
    return resources.use(Store.create(root, place, join(folder, ".gil")));
  }
  if (isExternal && stateFolderFor(place, root) === join(root, ".gil")) {
    throw refuse(
      "shared-journal",
      "An external provider may not use the project's own journal.",
      "Give --state-dir a folder outside the project, or leave it out.",
    );
  }
  return resources.use(ensureStateStore(place, root));
}
