import { listPaths, quotePath } from "../base/text.ts";
import { append } from "../journal/append.ts";
import { inspect } from "../journal/projection.ts";
import type { Environment } from "../sandbox/policy/environment.ts";
import { isManifest } from "../sandbox/policy/project-dependencies.ts";
import type { TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import { childPath, entryAt, parentPath, storedTrees } from "../store/tree.ts";
import { CHECKS, type Installation, installationKey } from "./events.ts";

/** A remark for each dependency folder that has not changed although a manifest beside it has. */
export function noteStaleDependencies(store: Store, environment: Environment, tree: TreeId): string[] {
  const trees = storedTrees(store.objects);
  return environment.attachments.flatMap(({ path, listed: { kind, fingerprint } }) => {
    const owner = entryAt(trees, tree, parentPath(path));
    if (kind !== "dependencies" || !fingerprint || owner?.kind !== "folder") return [];
    const manifests = Object.fromEntries(
      [...trees(owner.id)].filter(([name]) => isManifest(name)).map(([name, { id }]) => [name, id]),
    );

    const seen = inspect(store, CHECKS, (state) => state.get<Installation>(installationKey(path)));
    if (seen?.fingerprint !== fingerprint) {
      append(store, CHECKS, [{ type: "dependencies.seen", data: { path, fingerprint, manifests } }]);
      return [];
    }
    const changed = Object.keys(manifests).filter((name) => manifests[name] !== seen.manifests[name]);
    if (changed.length === 0) return [];
    const names = listPaths(changed.map((name) => childPath(parentPath(path), name)));
    return `${names} changed but ${
      quotePath(path)
    } did not. If the dependencies changed, install them and check again.`;
  });
}
