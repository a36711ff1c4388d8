import { join } from "node:path";
import { encode, listPaths, quotePath } from "../../../plumbing/cli/text.ts";
import { append } from "../../../plumbing/journal/append.ts";
import { removeAll } from "../../../plumbing/store/files.ts";
import type { TreeId } from "../../../plumbing/store/id.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { diffTrees } from "../../../plumbing/store/tree-diff.ts";
import {
  ancestorsOf,
  isSameContent,
  type Leaf,
  leafOf,
  nameOf,
  storedTrees,
  walkTree,
} from "../../../plumbing/store/tree.ts";
import { holdsSecret } from "../../../plumbing/worktree/left-alone.ts";
import { blobId, gitMode } from "../../../plumbing/worktree/patch.ts";
import { verdictsUnder } from "../../../plumbing/worktree/tree-rules.ts";
import { oneLine } from "../../view/prose.ts";
import { streamOf } from "./events.ts";
import { verifiedCandidate } from "./evidence.ts";
import { git } from "./git.ts";
import { commandRecord, type Guards, isRepeat, requireFresh } from "./guards.ts";
import { type History, readHistory, storeHolding } from "./history.ts";
import type { RunPlace } from "./location.ts";
import { refuse } from "./refusals.ts";
import { inWorkspace } from "./surroundings.ts";

const ACCEPTED = "refs/gil/accepted";
const SUBMODULE = "160000";
const MOST_DIFFERENCES = 100;

export interface Published {
  readonly runId: string;
  readonly ref: string;
  readonly parent: string;
  readonly commit: string;
}

interface GitEntry {
  readonly mode: string;
  readonly id: string;
}

/** What a parent that agrees with the base has besides plain files. */
interface Agreement {
  readonly submodules: ReadonlySet<string>;
  /** Files that git stores in another form than it checks out, such as with other line ends. */
  readonly converted: ReadonlySet<string>;
}

/** The id that `git add` would give these bytes at this path. */
function convertedId(root: string, path: string, input: Uint8Array, ...flags: string[]): Promise<string> {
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
async function requireSameAsBase(workspace: Store, base: TreeId, parent: string): Promise<Agreement> {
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
    if (!holdsSecret(nameOf(path), encode(await git(workspace.root, ["cat-file", "blob", id])))) differing.push(path);
    if (differing.length > MOST_DIFFERENCES) break;
  }
  if (differing.length === 0) return { submodules, converted };
  throw refuse(
    "cannot-publish",
    `Commit ${parent} is not the tree that the run began from. They differ at: ${listPaths(differing.sort())}.`,
    "Commit those files first, or start the run from a clean checkout.",
  );
}

/** Builds the tree in an index of its own, so that no file, branch or index of the user's changes. */
async function treeWith(
  workspace: Store,
  parent: string,
  changes: readonly { path: string; leaf?: Leaf }[],
  converted: Agreement["converted"],
): Promise<string> {
  using resources = new DisposableStack();
  const scratch = resources.adopt(Deno.makeTempDirSync({ prefix: "gil-" }), removeAll);
  const { root } = workspace;
  const env = { GIT_INDEX_FILE: join(scratch, "index") };

  const written = changes.flatMap((
    { path, leaf },
    index,
  ) => (leaf ? { path, leaf, file: join(scratch, String(index)) } : []));
  for (const { leaf, file } of written) Deno.writeFileSync(file, workspace.objects.read(leaf.id));
  const input = written.map(({ file }) => `${file}\n`).join("");
  const ids = (await git(root, ["hash-object", "-w", "--no-filters", "--stdin-paths"], { input })).split("\n");
  for (const [index, { path, leaf }] of written.entries()) {
    if (!converted.has(path) || leaf.kind !== "file") continue;
    ids[index] = await convertedId(root, path, workspace.objects.read(leaf.id), "-w");
  }

  const prefix = await git(root, ["rev-parse", "--show-prefix"]);
  const records = [
    ...changes.filter(({ leaf }) => !leaf).map(({ path }) => `0 ${"0".repeat(parent.length)}\t${prefix}${path}\0`),
    ...written.map(({ path, leaf }, index) => `${gitMode(leaf)} ${ids[index]}\t${prefix}${path}\0`),
  ];
  await git(root, ["read-tree", parent], { env });
  await git(root, ["update-index", "-z", "--index-info"], { env, input: records.join("") });

  // git passes over a name that it finds unsafe, and still reports success.
  const indexed = new Set((await git(root, ["ls-files", "-z"], { env })).split("\0"));
  const lost = written.map(({ path }) => path).filter((path) => !indexed.has(path));
  if (lost.length > 0) {
    throw refuse(
      "cannot-publish",
      `git does not allow these names in a commit: ${listPaths(lost)}.`,
      "Use: gil run apply",
    );
  }
  return await git(root, ["write-tree"], { env });
}

/** Nothing in the commit comes from the clock or from git's settings, so the same run and parent give the same id. */
async function commitOf(
  workspace: Store,
  { run: { setup }, contract }: History,
  candidate: TreeId,
  parent: string,
): Promise<string> {
  const { submodules, converted } = await requireSameAsBase(workspace, setup.base, parent);
  const changes = diffTrees(storedTrees(workspace.objects), setup.base, candidate)
    .filter(({ before, after }) => !isSameContent(leafOf(before), leafOf(after)))
    .map(({ path, after }) => ({ path, leaf: leafOf(after) }));
  const nested = changes.filter(({ path }) => ancestorsOf(path).some((folder) => submodules.has(folder))).map((
    { path },
  ) => path);
  if (nested.length > 0) {
    throw refuse(
      "cannot-publish",
      `A commit here cannot hold changes inside a submodule: ${listPaths(nested)}.`,
      "Use: gil run apply",
    );
  }

  const { root } = workspace;
  const tree = await treeWith(workspace, parent, changes, converted);
  const date = `@${/^committer .*> (\d+) /m.exec(await git(root, ["cat-file", "commit", parent]))?.[1] ?? 0} +0000`;
  const env = Object.fromEntries(["AUTHOR", "COMMITTER"].flatMap((role) => {
    return [[`GIT_${role}_NAME`, "gil"], [`GIT_${role}_EMAIL`, "gil@localhost"], [`GIT_${role}_DATE`, date]];
  }));
  const input = `${oneLine(contract.goal, 200)}\n\nGil-Run: ${setup.runId}\nGil-Candidate: ${candidate}\n`;
  return await git(root, ["-c", "i18n.commitEncoding=UTF-8", "commit-tree", "--no-gpg-sign", "-p", parent, tree], {
    env,
    input,
  });
}

function commitNamed(root: string, name: string): Promise<string> {
  const failure = `git finds no commit "${name}" from ${quotePath(root)}`;
  return git(root, ["rev-parse", "--verify", "--end-of-options", `${name}^{commit}`], { failure });
}

/** Commits a verified candidate's changes onto `parent`, and moves `refs/gil/accepted` there. */
export async function publishRun(
  place: RunPlace,
  runId: string,
  typedParent: string,
  guards: Guards = {},
): Promise<Published> {
  using store = storeHolding(place, runId);
  const history = readHistory(store, runId);
  const candidate = verifiedCandidate(store, history);
  const command = commandRecord(guards, { publish: typedParent });
  using workspace = inWorkspace(store, history.run.setup);
  const { root } = workspace;
  if (isRepeat(history.run, command)) {
    // A name such as HEAD may mean another commit by now.
    const commit = readHistory(store, runId, command.id).run.progress.published!;
    return { runId, ref: ACCEPTED, parent: await commitNamed(root, `${commit}^`), commit };
  }
  requireFresh(store, history.run, guards);

  const parent = await commitNamed(root, typedParent);
  const commit = await commitOf(workspace, history, candidate, parent);
  const published = { runId, ref: ACCEPTED, parent, commit };
  const accepted = await git(root, ["for-each-ref", "--format=%(objectname)", ACCEPTED]);
  if (accepted === commit && history.run.progress.published === commit && !command) return published;
  if (![parent, commit, ""].includes(accepted)) {
    throw refuse(
      "cannot-publish",
      `${ACCEPTED} is at ${accepted}, not at ${parent}.`,
      `To build on that commit, start a run from it. If it was merged or rejected, drop the ref: git update-ref -d ${ACCEPTED}`,
    );
  }

  append(store, streamOf(runId), [{ type: "publish.intended", data: { parent, commit } }]);
  await git(root, ["update-ref", "--no-deref", ACCEPTED, commit, accepted]);
  append(store, streamOf(runId), [{ type: "run.published", data: { commit, command } }]);
  return published;
}
