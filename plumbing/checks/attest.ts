import { dirname } from "node:path";
import { isFolder } from "../base/files.ts";
import { refusal } from "../base/refusal.ts";
import { quotePath } from "../base/text.ts";
import { type Envelope, seal } from "../evidence/envelope.ts";
import { requireNamedKey, signingKey } from "../evidence/signing-key.ts";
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

/** Makes sure that evidence can be written to the file before any time is spent, and returns what writes it. */
export function evidenceWriter(file: string): (store: Store, run: CheckRun) => void {
  if (!isFolder(dirname(file)) || isFolder(file)) {
    throw refusal(
      "bad-input",
      `Evidence cannot be written to ${quotePath(file)}.`,
      "Name a file in a folder that exists.",
    );
  }
  requireNamedKey();
  signingKey();
  return (store, run) => Deno.writeTextFileSync(file, `${JSON.stringify(attest(store, run))}\n`);
}
