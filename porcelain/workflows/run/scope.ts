/** Whether a writer kept to its `writablePaths` and its budget. */
import { counted, listPaths } from "../../../plumbing/base/text.ts";
import type { Budget } from "../../../plumbing/contract/contract-schema.ts";
import { verdictsUnder } from "../../../plumbing/ignore/tree-rules.ts";
import type { Dropped } from "../../../plumbing/sandbox/workspace/output-tree.ts";
import type { TreeId } from "../../../plumbing/store/id.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { diffTrees } from "../../../plumbing/store/tree-diff.ts";
import { covers, leafOf, storedTrees } from "../../../plumbing/store/tree.ts";

const VIOLATIONS: Partial<Record<Dropped["reason"], string>> = {
  "not-writable": "changed what is outside its writablePaths",
  "special": "made a socket, device or pipe, or a name that is not UTF-8",
  "set-id": "set a set-id bit",
  "size": "wrote a file larger than 1 GiB",
};

/**
 * Why a process's changes cannot go into a candidate, if they cannot. Outside the scope, the base's ignore rules say
 * what is merely dropped: a writer must not be able to excuse its own changes by writing new rules.
 */
export async function violationIn(
  store: Store,
  base: TreeId,
  scopes: readonly string[],
  dropped: readonly Dropped[],
): Promise<string | undefined> {
  const suspects = dropped.filter(({ reason }) => reason in VIOLATIONS);
  if (suspects.length === 0) return undefined;
  const verdictOn = await verdictsUnder(store, base);
  const violations: Dropped[] = [];
  for (const change of suspects) {
    const isInScope = scopes.some((scope) => covers(scope, change.path));
    if (isInScope || !(await verdictOn(change.path, change.isFolder ? "folder" : "file")).reason) {
      violations.push(change);
    }
  }
  const groups = Map.groupBy(violations, ({ reason }) => VIOLATIONS[reason]);
  return Array.from(
    groups,
    ([violation, changes]) => `${violation}: ${listPaths(changes.map(({ path }) => path).sort())}`,
  )
    .join(
      "; ",
    ) || undefined;
}

/** Why the change from one tree to another is too large, if it is. */
export function excessIn(store: Store, from: TreeId, to: TreeId, { maxFiles, maxBytes }: Budget): string | undefined {
  const written = diffTrees(storedTrees(store.objects), from, to).flatMap(({ after }) => leafOf(after) ?? []);
  if (written.length > maxFiles) return `wrote ${counted(written.length, "file")}, and budget.maxFiles is ${maxFiles}`;
  const bytes = store.db.read(() => written.reduce((sum, { id }) => sum + (store.objects.sizeOf(id) ?? 0), 0));
  if (bytes > maxBytes) return `wrote ${counted(bytes, "byte")}, and budget.maxBytes is ${maxBytes}`;
}
