/** Comparing a git commit with a run's base, before publishing onto it. */
import { encode, listPaths } from "../../../plumbing/base/text.ts";
import { containsSecret } from "../../../plumbing/ignore/built-in-rules.ts";
import { verdictsUnder } from "../../../plumbing/ignore/tree-rules.ts";
import { blobId, gitMode } from "../../../plumbing/patch/create.ts";
import type { TreeId } from "../../../plumbing/store/id.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { ancestorsOf, nameOf, storedTrees, walkTree } from "../../../plumbing/store/tree.ts";
import { git } from "./git.ts";
import { refuse } from "./refusals.ts";

const SUBMODULE = "160000";
const MOST_DIFFERENCES = 100;

interface GitEntry {
  readonly mode: string;
  readonly id: string;
}

/** What a parent that agrees with the base has besides plain files. */
export interface ParentDetails {
  readonly submodules: ReadonlySet<string>;
  /** Files that git stores in another form than it checks out, such as with other line ends. */
  readonly converted: ReadonlySet<string>;
}

/** The id that `git add` would give these bytes at this path. */
export function convertedId(root: string, path: string, input: Uint8Array, ...flags: string[]): Promise<string> {
  return git(root, ["hash-object", ...flags, "--stdin", `--path=${path}`], { input });
}

/** The commit's files below the workspace, by their path from it. */
async function filesOf(root: string, commit: string): Promise<Map<string, GitEntry>> {
  const records = (await git(root, ["ls-tree", "-r", "-z", commit])).split("\0").filter(Boolean);
  return new Map(records.map((record) => {
    const [, mode, id, path] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(record)!;
    return [path, { mode, id }];
  }));
}

/** The checks ran on the base plus the changes, so they vouch for a commit only if its parent is that base. */
export async function requireSameAsBase(workspace: Store, base: TreeId, parent: string): Promise<ParentDetails> {
  const files = await filesOf(workspace.root, parent);
  const submodules = new Set([...files].filter(([, { mode }]) => mode === SUBMODULE).map(([path]) => path));
  const leaves = [...walkTree(storedTrees(workspace.objects), base)].flatMap(([path, entry]) => {
    return entry.kind === "folder" || ancestorsOf(path).some((folder) => submodules.has(folder))
      ? []
      : { path, leaf: entry };
  });

  const algorithm = parent.length === 64 ? "sha256" : "sha1";
  const differing: string[] = [];
  const converted = new Set<string>();
  for (const { path, leaf } of workspace.objects.inStoredOrder(leaves, ({ leaf }) => leaf.id)) {
    const file = files.get(path);
    files.delete(path);
    if (differing.length > MOST_DIFFERENCES) continue;
    const bytes = file?.mode === gitMode(leaf) && workspace.objects.read(leaf.id);
    if (bytes && file?.id === blobId(bytes, algorithm)) continue;
    if (bytes && leaf.kind === "file" && file?.id === await convertedId(workspace.root, path, bytes)) {
      converted.add(path);
    } else differing.push(path);
  }

  // git may track what gil leaves alone, such as a test's private key.
  const verdictOn = await verdictsUnder(workspace, base);
  for (const [path, { mode, id }] of files) {
    const verdicts = [
      verdictOn(path, "file"),
      ...ancestorsOf(path).map((folder) => verdictOn(folder, "folder")),
    ];
    if (mode === SUBMODULE || (await Promise.all(verdicts)).some(({ reason }) => reason)) continue;
    if (!containsSecret(nameOf(path), encode(await git(workspace.root, ["cat-file", "blob", id])))) {
      differing.push(path);
    }
    if (differing.length > MOST_DIFFERENCES) break;
  }
  if (differing.length === 0) return { submodules, converted };
  throw refuse(
    "cannot-publish",
    `Commit ${parent} is not the tree that the run began from. They differ at: ${listPaths(differing.sort())}.`,
    "Commit those files first, or start the run from a clean checkout.",
  );
}
