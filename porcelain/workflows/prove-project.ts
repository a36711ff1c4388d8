/** Joins two workflows that know nothing of each other: a proof, and the Experiment that may be open. */
import type { Place } from "../../plumbing/store/store.ts";
import type { ProofView } from "../view/proof.ts";
import { openExperiment } from "./experiment/queries/open-experiment.ts";
import { proveFiles, type ProveOptions } from "./prove/prove.ts";

export function proveProject(place: Place, options: ProveOptions = {}): Promise<ProofView> {
  return proveFiles(place, options, openExperiment);
}
