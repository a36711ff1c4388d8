import type { ProofRequest } from "../../../../plumbing/proof/prove.ts";
import type { Store } from "../../../../plumbing/store/store.ts";
import { changesBetween } from "../../../../plumbing/store/tree-diff.ts";
import { graftExisting } from "../../../../plumbing/store/tree-edit.ts";
import { storedTrees } from "../../../../plumbing/store/tree.ts";
import type { ProofWanted } from "../rules/move-draft.ts";

/** The base is the entry, with the tests that the person has approved another content for since. */
export function proofRequestFor(store: Store, { entry, approved, grants: _, ...wanted }: ProofWanted): ProofRequest {
  const repinned = changesBetween(storedTrees(store.objects), approved.from, approved.to).map(({ path }) => path);
  return {
    ...wanted,
    agreed: approved.to,
    base: graftExisting(store, entry, approved.to, [...repinned, ...approved.adopted]),
  };
}
