import { type Envelope, seal } from "../evidence/envelope.ts";
import { signingKey } from "../evidence/signing-key.ts";
import { encodeStatement } from "../evidence/statement.ts";
import type { Store } from "../store/store.ts";
import { isPassing } from "./proof.ts";
import type { Proved } from "./prove.ts";

/** Signed evidence of a proof that this process has just made, whatever its verdict. */
export function attestProof(
  store: Store,
  { proof, results }: Proved,
  commits: { readonly baseCommit: string | null; readonly commit: string | null },
): Envelope {
  const { verdict, base, tree, fixed, broken, stillFailing, flaky, counts, doubts, accepted } = proof;
  const predicate = {
    verdict: isPassing(verdict) ? "passed" as const : "failed" as const,
    tree,
    checks: results.map(({ check, result }) => ({ ...check, passed: !result.failure, receipts: [result.receipt.id] })),
    receipts: results.map(({ result }) => result.receipt),
    proof: { verdict, base, tree, ...commits, fixed, broken, stillFailing, flaky, counts, doubts, accepted },
  };
  return seal(encodeStatement(store, tree, predicate), signingKey());
}
