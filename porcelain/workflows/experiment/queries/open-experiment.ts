import type { ProofRequest } from "../../../../plumbing/proof/prove.ts";
import type { Grants } from "../../../../plumbing/sandbox/policy/grants.ts";
import type { Store } from "../../../../plumbing/store/store.ts";
import { isExperimenting, proofWanted } from "../rules/checks-in-force.ts";
import { readState } from "../state/read-state.ts";
import { proofRequestFor } from "./proof-request.ts";

/** What the person has granted and, while an Experiment is open, what its proof is made from. */
export function openExperiment(
  store: Store,
): { grants: Grants; open?: { name: string; request: ProofRequest } } | undefined {
  const found = readState(
    store,
    (state) =>
      state.isStarted &&
      { grants: state.chain.grants, ref: state.cycle.ref, wanted: isExperimenting(state) && proofWanted(state) },
  );
  if (!found) return undefined;
  const { grants, ref, wanted } = found;
  return { grants, ...(wanted && { open: { name: `the entry of ${ref}`, request: proofRequestFor(store, wanted) } }) };
}
