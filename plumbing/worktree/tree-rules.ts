import { join } from "node:path";
import { decode } from "../cli/text.ts";
import type { TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import { childPath, entryAt, type Kind, parentPath, storedTrees } from "../store/tree.ts";
import { repositoryAt } from "./git-repository.ts";
import { Rules } from "./ignore-rules.ts";

/** Tells whether a path would be left alone if the project's ignore files were those of a stored tree. */
export async function leftAloneUnder(
  store: Store,
  tree: TreeId,
): Promise<(path: string, kind: Kind) => Promise<boolean>> {
  const trees = storedTrees(store.objects);
  const outer = await Rules.around(store.root);
  const known = new Map<string, Rules>();

  function textOf(path: string): string | undefined {
    const entry = entryAt(trees, tree, path);
    return entry?.kind === "file" ? decode(store.objects.read(entry.id)) : undefined;
  }

  function rulesIn(folder: string): Rules {
    if (!known.has(folder)) {
      const above = folder === "" ? outer : rulesIn(parentPath(folder));
      const files = {
        gitignore: textOf(childPath(folder, ".gitignore")),
        gilignore: textOf(childPath(folder, ".gilignore")),
      };
      known.set(folder, above.within(folder, files, repositoryAt(join(store.root, folder))));
    }
    return known.get(folder)!;
  }

  return async (path, kind) => (await rulesIn(parentPath(path)).judge())(path, kind).reason !== undefined;
}
