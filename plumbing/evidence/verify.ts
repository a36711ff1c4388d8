import type { KeyObject } from "node:crypto";
import { messageOf } from "../cli/failure.ts";
import { parseJson } from "../cli/json-input.ts";
import { Refusal, refusal } from "../cli/refusal.ts";
import { decode, listSome, quotePath } from "../cli/text.ts";
import { pathFrom } from "../store/files.ts";
import { requireReadable, scanFolder, scannedTrees } from "../worktree/scan.ts";
import { contentDigest } from "./content-digest.ts";
import { EnvelopeSchema, unseal } from "./envelope.ts";
import { type Statement, StatementSchema } from "./statement.ts";

const MAKE_NEW = "gil check --evidence FILE --";

/** The statement in an envelope that this key signed. */
export function openEvidence(text: string, publicKey: KeyObject): Statement {
  try {
    return parseJson(decode(unseal(parseJson(text, EnvelopeSchema), publicKey)), StatementSchema);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw refusal(
      "evidence-malformed",
      `This is not gil evidence: ${messageOf(error)}.`,
      `Make it with: ${MAKE_NEW} COMMAND`,
    );
  }
}

export function requirePassed({ predicate }: Statement): void {
  if (predicate.verdict === "passed") return;
  throw refusal(
    "evidence-verdict",
    "The evidence is genuine, and says that a check failed.",
    `Fix the failure, then: ${MAKE_NEW} COMMAND`,
  );
}

/** Without this, evidence for `true` could stand in for the tests. */
export function requireCheck(commands: readonly string[], expected: string): void {
  if (commands.includes(expected)) return;
  throw refusal(
    "evidence-check",
    `The evidence does not include the check "${expected}". It is for: ${listSome([...new Set(commands)])}`,
    `Make it with: ${MAKE_NEW} ${expected}`,
  );
}

/** `ownFiles` are the evidence and the key, which may have been put in the folder after it was checked. */
export async function requireSameContent(
  statement: Statement,
  folder: string,
  ownFiles: readonly string[],
): Promise<void> {
  const scan = requireReadable(await scanFolder(folder));
  const own = ownFiles.map((file) => pathFrom(folder, file));
  const omissions = [[], own, ...own.map((path) => [path])];
  const signed = statement.subject[0].digest.sha256;
  if (omissions.some((without) => contentDigest(scannedTrees(scan), scan.tree, without) === signed)) return;
  throw refusal(
    "evidence-tree",
    `The files in ${quotePath(folder)} are not the ones that were checked.`,
    `Check these files with: ${MAKE_NEW} COMMAND`,
  );
}
