import { type Envelope, seal } from "../evidence/envelope.ts";
import { signingKey } from "../evidence/signing-key.ts";
import { encodeStatement } from "../evidence/statement.ts";
import type { Store } from "../store/store.ts";
import { attemptsOf, type CheckRun, summaryOf } from "./run-checks.ts";

/** Signed evidence of a run that this process has just seen, whatever its verdict. `about` is signed with it. */
export function attest(store: Store, run: CheckRun, about: object = {}): Envelope {
  const predicate = {
    ...about,
    ...summaryOf(run),
    receipts: run.results.flatMap(attemptsOf).map(({ receipt }) => receipt),
  };
  return seal(encodeStatement(store, run.tree, predicate), signingKey());
}
