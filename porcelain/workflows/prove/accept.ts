/** The person's answer to the doubts of the last proof. */
import { refusal } from "../../../plumbing/base/refusal.ts";
import { append } from "../../../plumbing/journal/append.ts";
import { type ShownDoubt, withDiffs } from "../../../plumbing/proof/doubt-diffs.ts";
import { acceptanceOf, acceptedDoubts, doubtId, lastProof, PROOFS } from "../../../plumbing/proof/events.ts";
import type { ProofRecord } from "../../../plumbing/proof/proof.ts";
import { digestOf } from "../../../plumbing/store/digest.ts";
import type { TreeId } from "../../../plumbing/store/id.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { refuse } from "./refusals.ts";

/** Doubts as they are put to the person. An answer counts only for the same digest. */
export interface OpenDoubts {
  readonly doubts: readonly ShownDoubt[];
  readonly digest: string;
}

/** The last proof, if it is `review` and some of its doubts are still to be accepted. */
export function proofInReview(store: Store): ProofRecord | undefined {
  const proof = lastProof(store);
  if (proof?.verdict !== "review") return undefined;
  const accepted = acceptedDoubts(store, proof);
  return proof.doubts.every((doubt) => accepted[doubtId(doubt)]) ? undefined : proof;
}

export function requireSameFiles(proof: ProofRecord, present: TreeId): void {
  if (proof.tree === present) return;
  throw refuse("stale-doubts", "The files have changed since the doubts were found.", "Look at them afresh: gil prove");
}

export function openDoubts(store: Store, proof: ProofRecord, present: TreeId): OpenDoubts {
  requireSameFiles(proof, present);
  return { doubts: withDiffs(store, proof), digest: digestOf(proof) };
}

export interface DoubtsAnswer {
  readonly channel: string;
  /** Of the doubts that were shown. */
  readonly digest: string;
  /** Whether an agent may relay the person's yes. */
  readonly isUnattended: boolean;
}

export function acceptDoubts(store: Store, { channel, digest, isUnattended }: DoubtsAnswer): void {
  if (channel === "relayed" && !isUnattended) {
    throw refusal(
      "needs-person",
      "Only the person can accept doubts. An agent's word that they did is a claim.",
      "Ask the person to run this in their own terminal: gil approve",
    );
  }
  store.db.write(() => {
    const proof = proofInReview(store);
    if (!proof || digestOf(proof) !== digest) {
      throw refuse(
        "stale-doubts",
        "The doubts changed after they were shown, so the answer was not taken.",
        "Look again: gil approve",
      );
    }
    append(store, PROOFS, [acceptanceOf(proof, channel)]);
  });
}
