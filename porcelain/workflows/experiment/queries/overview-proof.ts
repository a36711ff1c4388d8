/** The Monitor's data on proofs: which one stands, now that the person may have answered for it. */
import { lastEventOf, readEvents } from "../../../../plumbing/journal/read.ts";
import { acceptedDoubts, doubtId, lastProof, PROOFS } from "../../../../plumbing/proof/events.ts";
import { isPassing, type ProofRecord, withAccepted } from "../../../../plumbing/proof/proof.ts";
import type { TreeId } from "../../../../plumbing/store/id.ts";
import type { Store } from "../../../../plumbing/store/store.ts";
import { changesBetween } from "../../../../plumbing/store/tree-diff.ts";
import { storedTrees } from "../../../../plumbing/store/tree.ts";
import type { ProofSummary } from "../../../view/monitor.ts";
import { ranTests } from "../../../view/proof.ts";
import type { EventData } from "../state/events.ts";
import type { Cycle, ExperimentState, Pending } from "../state/experiment-state.ts";
import { EXPERIMENT } from "../state/reduce.ts";

function asItStands(store: Store, proof: ProofRecord | undefined): ProofRecord | undefined {
  if (!proof?.doubts.length) return proof;
  const channels = acceptedDoubts(store, proof);
  return withAccepted(proof, (doubt) => channels[doubtId(doubt)]);
}

/** The amendment, if any, that has put the last proof's doubts or edited tests to the person. */
export function amendmentOfLastProof(store: Store): Pending | undefined {
  const made = lastEventOf(store, PROOFS.name, "proof.made");
  const asked = made && lastEventOf(store, EXPERIMENT.name, "approval.requested");
  if (!asked || asked.seq < made.seq) return undefined;
  const request = asked.data as Pending;
  return request.effect.kind === "amendment" && (request.proof || request.repin) ? request : undefined;
}

/** An amendment that pins edited tests is proved as if it were granted, so that proof counts only once it is. */
function lastProofInForce(store: Store, state: ExperimentState): { last?: ProofRecord; isRepinned: boolean } {
  const repin = amendmentOfLastProof(store)?.repin;
  if (repin && state.inherited.pinned !== repin.to) return { isRepinned: false };
  return { last: lastProof(store), isRepinned: Boolean(repin) };
}

/** The proof of the Cycle's last run of checks. */
export function proofOfCycle(store: Store, state: ExperimentState, cycle: Cycle): ProofRecord | undefined {
  const recorded = cycle.lastRun?.proof;
  if (!recorded?.doubts.length) return recorded;
  const { last, isRepinned } = lastProofInForce(store, state);
  return asItStands(store, isRepinned && last?.tree === recorded.tree ? last : recorded);
}

export type ProofOfTree = (tree: TreeId | undefined) => ProofRecord | undefined;

/** A Step keeps its checks' results but not their proof, so the journal is read for those, once and only if asked. */
export function pastProofs(store: Store): ProofOfTree {
  let byTree: Map<TreeId, ProofRecord> | undefined;
  function readAll(): Map<TreeId, ProofRecord> {
    const events = readEvents(store, { stream: EXPERIMENT.name, type: "checks.observed" });
    const proofs = events.flatMap(({ data }) => {
      const { proof } = (data as EventData["checks.observed"]).run;
      return proof ? [[proof.tree, proof] as const] : [];
    });
    return new Map(proofs);
  }
  return (tree) => tree && asItStands(store, (byTree ??= readAll()).get(tree));
}

/** The latest, except that a narrower proof of the same files must not hide what stands in an Experiment's way. */
function proofToShow(store: Store, state: ExperimentState, present: TreeId): ProofRecord | undefined {
  const own = state.isStarted ? proofOfCycle(store, state, state.cycle) : undefined;
  const last = asItStands(store, lastProofInForce(store, state).last);
  const isOwnAhead = own?.tree === present && (!isPassing(own.verdict) || last?.tree !== present);
  return isOwnAhead ? own : last ?? own;
}

export function proofSummary(store: Store, state: ExperimentState, present: TreeId): ProofSummary | null {
  const proof = proofToShow(store, state, present);
  if (!proof) return null;
  const { verdict, counts, fixed, broken, stillFailing, flaky, failures, doubts, accepted, base, tree } = proof;
  return {
    ...{ verdict, counts, fixed, broken, stillFailing, flaky, failures, doubts, accepted },
    changes: changesBetween(storedTrees(store.objects), base, tree),
    ranTests: ranTests(proof),
    isCurrent: tree === present,
  };
}
