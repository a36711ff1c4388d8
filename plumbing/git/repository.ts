import { join, resolve } from "node:path";
import { exists, upwards } from "../base/files.ts";
import { MIB, peekAtFile } from "../base/input.ts";

/** `packed-refs` can run to tens of megabytes. */
const LARGEST_GIT_FILE = 256 * MIB;

/** gil reads git's files itself, so that its answers do not depend on git being installed. */
export interface Repository {
  readonly workTree: string;
  /** Holds this work tree's `HEAD` and index. */
  readonly gitFolder: string;
  /** Holds what linked work trees share: refs, `config` and `info`. */
  readonly commonFolder: string;
}

export function readGitFile(folder: string, name: string): string | undefined {
  return peekAtFile(join(folder, name), LARGEST_GIT_FILE);
}

export function repositoryAt(workTree: string): Repository | undefined {
  const pointer = /^gitdir: (.+)/.exec(readGitFile(workTree, ".git") ?? "");
  const gitFolder = resolve(workTree, pointer ? pointer[1] : ".git");
  if (!exists(join(gitFolder, "HEAD"))) return undefined;
  return { workTree, gitFolder, commonFolder: resolve(gitFolder, readGitFile(gitFolder, "commondir")?.trim() ?? ".") };
}

/** The repository at or above a folder. */
export function repositoryAround(folder: string): Repository | undefined {
  for (const candidate of upwards(folder)) {
    const repository = repositoryAt(candidate);
    if (repository) return repository;
  }
}

/** The commit that git's `HEAD` names, or null if there is none. */
export function gitHead(root: string): string | null {
  const repository = repositoryAround(root);
  if (!repository) return null;
  const head = readGitFile(repository.gitFolder, "HEAD")?.trim() ?? "";
  if (!head.startsWith("ref: ")) return commitIn(head);

  const branch = head.slice("ref: ".length);
  const packed = (): string | undefined =>
    readGitFile(repository.commonFolder, "packed-refs")?.split("\n").find((line) => line.endsWith(` ${branch}`));
  return commitIn(readGitFile(repository.commonFolder, branch) ?? packed() ?? "");
}

function commitIn(text: string): string | null {
  return /^[0-9a-f]{40,64}/.exec(text)?.[0] ?? null;
}
