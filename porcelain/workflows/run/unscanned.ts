import type { UnscannedFile } from "../../../plumbing/evidence/statement.ts";
import type { Reason } from "../../../plumbing/ignore/built-in-rules.ts";
import { verdictsUnder } from "../../../plumbing/ignore/tree-rules.ts";
import type { TreeId } from "../../../plumbing/store/id.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { diffTrees } from "../../../plumbing/store/tree-diff.ts";
import { parentPath, portableKind, storedTrees } from "../../../plumbing/store/tree.ts";

/** The files that a candidate added and that its own ignore rules leave alone. Evidence has to name them one by one. */
export async function unscannedFiles(store: Store, base: TreeId, candidate: TreeId): Promise<UnscannedFile[]> {
  const verdictOn = await verdictsUnder(store, candidate);
  const folders = new Map<string, Reason | undefined>();
  const files: UnscannedFile[] = [];
  for (const { path, before, after } of diffTrees(storedTrees(store.objects), base, candidate)) {
    if (!after || before?.kind === after.kind) continue;
    const reason = folders.get(parentPath(path)) ?? (await verdictOn(path, after.kind)).reason;
    if (after.kind === "folder") folders.set(path, reason);
    else if (reason === "ignored") files.push({ path, content: { kind: portableKind(after), id: after.id } });
    else if (reason) files.push({ path });
  }
  return files;
}
