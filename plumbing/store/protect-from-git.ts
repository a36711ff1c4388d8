import { dirname, join } from "node:path";
import { exists, ifPossible } from "../base/files.ts";
import { readGitFile, repositoryAround } from "../git/repository.ts";
import type { Store } from "./store.ts";

function createIfMissing(path: string, text: string): void {
  if (exists(path)) return;
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, text);
}

/**
 * Keeps git from committing the store or deleting it. `git clean -xfd` and `git stash -a` skip a folder that looks like
 * a repository, so the store is given a minimal `.git`. They do remove `.gil/.gitignore`, hence the second rule.
 */
export function protectFromGit(store: Store): void {
  if (!exists(store.storePath(".git", "HEAD"))) {
    for (const folder of ["objects", "refs"]) Deno.mkdirSync(store.storePath(".git", folder), { recursive: true });
    createIfMissing(store.storePath(".git", "HEAD"), "ref: refs/heads/none\n");
  }
  createIfMissing(join(store.root, ".gil", ".gitignore"), "*\n");

  const repository = repositoryAround(store.root);
  if (!repository) return;
  const rule = repository.workTree === store.root ? "/.gil/" : ".gil/";
  const file = join(repository.commonFolder, "info", "exclude");
  const text = exists(file) ? readGitFile(repository.commonFolder, "info/exclude") : "";
  if (text === undefined || text.split(/\r?\n/).includes(rule)) return;

  // The repository may be another user's, which is no reason to stop.
  ifPossible(() => {
    const separator = text === "" || text.endsWith("\n") ? "" : "\n";
    Deno.mkdirSync(dirname(file), { recursive: true });
    Deno.writeTextFileSync(file, `${separator}${rule}\n`, { append: true });
  });
}
