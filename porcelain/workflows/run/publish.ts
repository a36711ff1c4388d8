import { join } from "node:path";
import { removeAll } from "../../../plumbing/base/files.ts";
import { listPaths, quotePath } from "../../../plumbing/base/text.ts";
import { append } from "../../../plumbing/journal/append.ts";
import { gitMode } from "../../../plumbing/patch/create.ts";
import type { TreeId } from "../../../plumbing/store/id.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { diffTrees } from "../../../plumbing/store/tree-diff.ts";
import { ancestorsOf, isSameContent, type Leaf, leafOf, storedTrees } from "../../../plumbing/store/tree.ts";
import { oneLine } from "../../view/prose.ts";
import { inWorkspace } from "./environment.ts";
import { mentionSuccessor, verifiedCandidate } from "./evidence.ts";
import { convertedId, type ParentDetails, requireSameAsBase } from "./git-parent.ts";
import { git } from "./git.ts";
import { commandRecord, type Guards, isRepeat, requireFresh } from "./guards.ts";
import { type History, readHistory, storeHolding } from "./history.ts";
import type { RunPlace } from "./location.ts";
import { streamOf } from "./reduce.ts";
import { refuse } from "./refusals.ts";
import { unscannedFiles } from "./unscanned.ts";

const ACCEPTED = "refs/gil/accepted";

export interface Published {
  readonly runId: string;
  readonly ref: string;
  readonly parent: string;
  readonly commit: string;
  /** Added files, such as caches, that evidence does not cover and the commit therefore lacks. */
  readonly skipped: readonly string[];
}

/** Builds the tree in an index of its own, so that no file, branch or index of the user's changes. */
async function treeWith(
  workspace: Store,
  parent: string,
  changes: readonly { path: string; leaf?: Leaf }[],
  converted: ParentDetails["converted"],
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
  skipped: ReadonlySet<string>,
): Promise<string> {
  const { submodules, converted } = await requireSameAsBase(workspace, setup.base, parent);
  const changes = diffTrees(storedTrees(workspace.objects), setup.base, candidate)
    .filter(({ path, before, after }) => !skipped.has(path) && !isSameContent(leafOf(before), leafOf(after)))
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
  const unscanned = await unscannedFiles(workspace, history.run.setup.base, candidate);
  const skipped = unscanned.filter(({ content }) => !content).map(({ path }) => path);
  if (isRepeat(history.run, command)) {
    // A name such as HEAD may mean another commit by now.
    const commit = readHistory(store, runId, command.id).run.progress.published!;
    return { runId, ref: ACCEPTED, parent: await commitNamed(root, `${commit}^`), commit, skipped };
  }
  requireFresh(store, history.run, guards);

  const parent = await commitNamed(root, typedParent);
  const commit = await commitOf(workspace, history, candidate, parent, new Set(skipped));
  const published = { runId, ref: ACCEPTED, parent, commit, skipped };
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
  mentionSuccessor(store, history);
  return published;
}
