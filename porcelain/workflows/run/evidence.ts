import { damaged, messageOf } from "../../../plumbing/base/failure.ts";
import { refusal } from "../../../plumbing/base/refusal.ts";
import { decode, quotePath } from "../../../plumbing/base/text.ts";
import { type Envelope, unseal } from "../../../plumbing/evidence/envelope.ts";
import type { Receipt } from "../../../plumbing/evidence/receipt.ts";
import { keyFile, parsePublicKey } from "../../../plumbing/evidence/signing-key.ts";
import { canonicalJson } from "../../../plumbing/store/digest.ts";
import type { TreeId } from "../../../plumbing/store/id.ts";
import { treePathOf } from "../../../plumbing/store/project-path.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { entryAt, leafOf, storedTrees, walkTree } from "../../../plumbing/store/tree.ts";
import { hasKeyOf } from "./environment.ts";
import { requireFresh } from "./guards.ts";
import { type History, readHistory, storeHolding } from "./history.ts";
import { commandLine, type RunPlace } from "./location.ts";
import { refuse } from "./refusals.ts";

interface Predicate {
  readonly tree: string;
  readonly verdict: string;
  readonly receipts: readonly Receipt[];
  readonly runId: string;
  readonly contractDigest: string;
  readonly baseDigest: string;
  readonly generation: number;
  readonly proof?: { readonly receipts: readonly Receipt[] };
}

function signedPredicate(envelope: Envelope, publicKey: string, runId: string): Predicate {
  try {
    return JSON.parse(decode(unseal(envelope, parsePublicKey(publicKey, "the run's key")))).predicate;
  } catch (error) {
    throw damaged(`the evidence of run ${runId} does not verify. ${messageOf(error)}`);
  }
}

/** A judged run's evidence, once its signature holds and it says just what the journal says. */
export function checkedEvidence(store: Store, { run: { setup, progress }, processes }: History): Envelope {
  const envelope: Envelope = JSON.parse(decode(store.objects.read(progress.evidence!)));
  const { tree, verdict, runId, contractDigest, baseDigest, generation, receipts: ofChecks, proof } = signedPredicate(
    envelope,
    setup.publicKey,
    setup.runId,
  );
  const receipts = [...ofChecks, ...proof?.receipts ?? []];
  const journaled = new Map(processes.map(({ id, receipt }) => [id, receipt]));

  const signed = [tree, verdict === "passed", runId, contractDigest, baseDigest, generation, receipts, proof ?? null];
  const recorded = [
    ...[progress.candidate?.tree, progress.verification === "verified", setup.runId, setup.contractDigest, setup.base],
    ...[
      progress.generation,
      receipts.map(({ id }) => journaled.get(id)),
      progress.proof ? { ...proof, ...progress.proof } : null,
    ],
  ];
  if (canonicalJson(signed) !== canonicalJson(recorded)) {
    throw damaged(`the evidence of run ${setup.runId} and its journal disagree.`);
  }
  return envelope;
}

/** The journal names the run's key, but anyone who rewrote the journal could name their own. The user's key decides. */
function requireOwnEvidence(store: Store, history: History): Envelope {
  if (hasKeyOf(history.run.setup)) return checkedEvidence(store, history);
  throw refusal(
    "integrity",
    `Run ${history.run.setup.runId} was signed with a key that is not the one in ${quotePath(keyFile())}.`,
    "Put that key back, or name its file in GIL_SIGNING_KEY_FILE. gil never signs an old result again.",
  );
}

/** The candidate of a run that is verified, by its signature and not only by its state. */
export function verifiedCandidate(store: Store, history: History): TreeId {
  const { setup: { runId }, progress } = history.run;
  if (progress.verification !== "verified") {
    throw refuse(
      "not-verified",
      `Run ${runId} is not verified, so it has no result to use.`,
      progress.successor
        ? `It was amended, and goes on as ${progress.successor}: ${commandLine(store, "inspect", progress.successor)}`
        : `See why with: ${commandLine(store, "inspect", runId)}`,
    );
  }
  requireOwnEvidence(store, history);
  return progress.candidate!.tree;
}

/** An amended run's result is still good, and may be wanted, but a caller can have meant its successor's. */
export function mentionSuccessor({ place }: Store, { run: { setup, progress } }: History): void {
  if (!progress.successor) return;
  place.notice?.(`This is the result of run ${setup.runId} itself, which has been amended as ${progress.successor}.`);
}

/** The envelope, after checking its signature, its receipts and every object of the candidate. */
export function runEvidence(place: RunPlace, runId: string): Envelope {
  using store = storeHolding(place, runId);
  const history = readHistory(store, runId);
  const { evidence, candidate } = history.run.progress;
  if (!evidence) {
    throw refuse(
      "not-verified",
      `Run ${runId} has no evidence, because its checks have not finished.`,
      `See why with: ${commandLine(store, "inspect", runId)}`,
    );
  }
  const envelope = requireOwnEvidence(store, history);
  const leaves = [...walkTree(storedTrees(store.objects), candidate!.tree)].flatMap(([, entry]) =>
    leafOf(entry)?.id ?? []
  );
  for (const id of store.objects.inStoredOrder([...new Set(leaves)], (id) => id)) {
    const damage = store.objects.damageOf(id);
    if (damage && !store.objects.isForgotten(id)) throw damage;
  }
  return envelope;
}

/** One file of a verified candidate. For a link, its target. */
export function runArtifact(place: RunPlace, runId: string, path: string, candidate?: string): Uint8Array {
  using store = storeHolding(place, runId);
  const history = readHistory(store, runId);
  requireFresh(store, history.run, { candidate });
  const tree = verifiedCandidate(store, history);
  const leaf = leafOf(entryAt(storedTrees(store.objects), tree, treePathOf(path)));
  if (leaf) return store.objects.read(leaf.id);
  throw refusal(
    "not-found",
    `The candidate has no file ${quotePath(path)}.`,
    `See what it changed with: ${commandLine(store, "diff", runId, "--stat")}`,
  );
}
