import { refusal } from "../../../../plumbing/base/refusal.ts";
import { openStore, type Place, type Store } from "../../../../plumbing/store/store.ts";
import type { Existence } from "../../../view/existence.ts";
import type { FailedApproach } from "../../../view/repeats.ts";
import type { ChainStory, CycleStory, StepStory, Story } from "../../../view/story.ts";
import { stepForm } from "../state/grammar.ts";
import { type Chain, type Cycle, type Journey, numberOf, numbersFrom, type Step } from "../state/journey.ts";
import { lookAt } from "../state/look.ts";
import { recall } from "../state/memory.ts";
import { parseChainRef, parseCycleRef, parseShortRef, parseStepRef } from "../state/references.ts";
import { trialAt } from "./repeats.ts";
import { chainView, cycleView, stepView } from "./status.ts";

export function stepStory(cycle: Cycle, step: Step): StepStory {
  const report = step.closed?.report ?? {};
  const names = [...Object.keys(stepForm(cycle.kind, step.kind).fields), "note"].filter((name) => name in report);
  return {
    ...stepView(step),
    snapshot: step.closed?.footing.baseline.ref ?? null,
    will: step.will,
    report: Object.fromEntries(names.map((name) => [name, report[name]])),
    checks: step.checks,
    approval: step.approval,
  };
}

function givenUpIn(journey: Journey, cycle: Cycle): FailedApproach[] {
  const earlier = journey.stepsOf(cycle).filter(({ kind, closed }) => kind === "hypothesis" && closed).slice(0, -1);
  return earlier.map(({ ref, closed }) => {
    const { lesson, observed } = trialAt(journey, journey.stepAfter(ref, 1)!);
    return { step: ref, hypothesis: closed!.report.hypothesis, lesson, observed };
  });
}

function cycleStory(journey: Journey, cycle: Cycle, steps?: readonly Step[]): CycleStory {
  const { subject, criterion, selfJudged, lessons, asides, approval } = cycle;
  const handoff = cycle.closed?.report.handoff_summary ?? null;
  const told = steps?.map((step) => stepStory(cycle, step));
  return {
    ...cycleView(cycle),
    subject,
    criterion,
    givenUp: givenUpIn(journey, cycle),
    hypothesis: journey.stepAt(cycle.lastHypothesis)?.closed?.report.hypothesis ?? null,
    checks: cycle.lastRun?.report ?? null,
    selfJudged,
    lessons,
    asides,
    approval,
    handoff,
    steps: told,
  };
}

function chainStory(chain: Chain, cycles: readonly CycleStory[]): ChainStory {
  return { ...chainView(chain), handoff: chain.report?.handoff_summary ?? null, cycles };
}

function wholeChain(journey: Journey, chain: Chain, isAudit: boolean): ChainStory {
  const successor = journey.chainAt(`chain:C${numberOf(chain.ref) + 1}`);
  const cycles = journey.cyclesFrom(chain.firstCycle, successor && successor.firstCycle - 1);
  const told = cycles.map((cycle) => cycleStory(journey, cycle, isAudit ? journey.stepsOf(cycle) : undefined));
  return chainStory(chain, told);
}

function everyChain(journey: Journey, isAudit: boolean): ChainStory[] {
  const numbers = numbersFrom(1, journey.isStarted ? journey.project.counts.chains : 0);
  return numbers.map((number) => wholeChain(journey, journey.chainAt(`chain:C${number}`)!, isAudit));
}

/** One Chain, Cycle or Step. A Cycle that is asked for by name is told Step by Step. */
function namedPart(journey: Journey, typed: string, isAudit: boolean): ChainStory {
  const step = journey.stepAt(parseStepRef(typed, journey.isStarted ? journey.cycle : undefined) ?? null) ??
    journey.originOf(parseShortRef(typed) ?? "");
  const cycle = journey.cycleAt(step ? `cycle:C${numberOf(step.ref)}` : parseCycleRef(typed) ?? null);
  const chain = journey.chainAt(parseChainRef(typed) ?? null);
  if (chain && cycle) {
    const hint = `Give it in full: gil story ${cycle.ref}`;
    throw refusal("not-found", `"${typed}" could be ${chain.ref} or ${cycle.ref}.`, hint);
  }
  if (chain) return wholeChain(journey, chain, isAudit);
  if (!cycle) {
    throw refusal("not-found", `There is no Chain, Cycle or Step "${typed}".`, "See them all with: gil story --all");
  }
  const told = cycleStory(journey, cycle, step ? [step] : journey.stepsOf(cycle));
  return chainStory(journey.chainAt(cycle.chain)!, [told]);
}

function existenceOf(store: Store, journey: Journey): Existence {
  const { counts, relation } = journey.isStarted ? journey.project : { counts: undefined, relation: null };
  const stepsWithWills = numbersFrom(1, counts?.wills ?? 0).map((number) => journey.originOf(`W${number}`)!);
  return {
    ref: "existence:X1",
    journey: counts?.journey ? `journey:X1@J${counts.journey}` : null,
    relation: relation === null ? null : { ref: `relation:R${counts.relations}`, text: relation },
    memories: recall(store, (all) => numbersFrom(1, all.count).map((number) => all.at(`memory:M${number}`)!)),
    knowledge: numbersFrom(1, counts?.knowledge ?? 0).map((number) => journey.knowledgeAt(number)),
    wills: stepsWithWills.filter(({ closed }) => closed).map(({ will }) => will!),
  };
}

/** The whole journey, a part of it, or the Existence when that or a Memory is asked for. */
export function tellStory(place: Place, typed: string | undefined, isAudit: boolean): Story {
  using store = openStore(place);
  const short = parseShortRef(typed ?? "");
  return lookAt(store, (journey) => {
    const isExistence = short === "X1" || recall(store, (memories) => memories.at(`memory:${short}`));
    if (isExistence) return { chains: [], existence: existenceOf(store, journey) };
    return { chains: typed === undefined ? everyChain(journey, isAudit) : [namedPart(journey, typed, isAudit)] };
  });
}
