import { outcomeLine } from "../../../view/check-report.ts";
import type { EarlierTrial, Repeats } from "../../../view/repeats.ts";
import type { Journey, Step } from "../state/journey.ts";

const NO_REPEATS: Repeats = { similarFailures: [], alreadyTried: null };

/** A Verify is followed by its Analysis, and that by an Outcome or another Hypothesis. */
export function trialAt(journey: Journey, verify: Step): EarlierTrial {
  const [analysis, conclusion] = [1, 2].map((later) => journey.stepAfter(verify.ref, later)?.closed?.report);
  return {
    step: verify.ref,
    observed: verify.checks?.checks.map(outcomeLine) ?? [],
    verdict: conclusion?.verdict ?? null,
    lesson: conclusion?.lesson ?? analysis!.interpretation,
  };
}

/** A like hypothesis is told until it has been tried, and a repeated tree until its result has been read. */
export function repeatsAt(journey: Journey, step: Step | undefined): Repeats {
  const isTrying = step?.kind === "hypothesis" ? step.closed : step?.kind === "verify" && !step.closed;
  if (isTrying) {
    const { resembles = [] } = journey.stepAt(journey.cycle.lastHypothesis)!;
    return { ...NO_REPEATS, similarFailures: resembles.map((number) => journey.failureAt(number)) };
  }
  const earlier = journey.stepAt(step?.repeats ?? null);
  return earlier ? { ...NO_REPEATS, alreadyTried: trialAt(journey, earlier) } : NO_REPEATS;
}
