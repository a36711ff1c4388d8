import { refusal } from "../../../plumbing/cli/refusal.ts";
import { openStore, type Place, type Store } from "../../../plumbing/store/store.ts";
import type { Existence } from "../../view/existence.ts";
import type { ChainStory, CycleStory, StepStory, Story } from "../../view/story.ts";
import { stepForm } from "./grammar.ts";
import { lookAt } from "./look.ts";
import { recall } from "./memory.ts";
import { type Chain, type Cycle, type Journey, numbersOf, type Step, stepRef } from "./model.ts";
import { parseChainRef, parseCycleRef, parseShortRef, parseStepRef } from "./references.ts";
import { chainView, cycleView, stepView } from "./status.ts";

function numbersFrom(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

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

function cycleStory(journey: Journey, cycle: Cycle, steps?: readonly Step[]): CycleStory {
  const { subject, criterion, lessons, asides, approval } = cycle;
  const handoff = cycle.closed?.report.handoff_summary ?? null;
  const told = steps?.map((step) => stepStory(cycle, step));
  return {
    ...cycleView(cycle),
    subject,
    criterion,
    hypothesis: journey.stepAt(cycle.lastHypothesis)?.closed?.report.hypothesis ?? null,
    checks: cycle.lastRun?.report ?? null,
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

/** The whole journey, or one Chain, Cycle or Step of it. A Cycle that is asked for by name is told Step by Step. */
export function storyOf(journey: Journey, typed: string | undefined, isAudit: boolean): Story {
  const stepsOf = (cycle: Cycle): Step[] =>
    numbersFrom(1, cycle.steps).map((number) => journey.stepAt(stepRef(cycle, number))!);

  function tell(chain: Chain): ChainStory {
    const successor = journey.chainAt(`chain:C${numbersOf(chain.ref)[0] + 1}`);
    const numbers = numbersFrom(chain.firstCycle, successor ? successor.firstCycle - 1 : journey.project.counts.cycles);
    const cycles = numbers.map((number) => journey.cycleAt(`cycle:C${number}`)!);
    return chainStory(chain, cycles.map((cycle) => cycleStory(journey, cycle, isAudit ? stepsOf(cycle) : undefined)));
  }

  if (typed === undefined) {
    const count = journey.isStarted ? journey.project.counts.chains : 0;
    return { chains: numbersFrom(1, count).map((number) => tell(journey.chainAt(`chain:C${number}`)!)) };
  }

  const step = journey.stepAt(parseStepRef(typed, journey.isStarted ? journey.cycle : undefined) ?? null) ??
    journey.originOf(parseShortRef(typed) ?? "");
  const cycle = journey.cycleAt(step ? `cycle:C${numbersOf(step.ref)[0]}` : parseCycleRef(typed) ?? null);
  const chain = journey.chainAt(parseChainRef(typed) ?? null);
  if (chain && cycle) {
    throw refusal(
      "not-found",
      `"${typed}" could be ${chain.ref} or ${cycle.ref}.`,
      `Give it in full: gil story ${cycle.ref}`,
    );
  }
  if (chain) return { chains: [tell(chain)] };
  if (cycle) {
    return {
      chains: [chainStory(journey.chainAt(cycle.chain)!, [cycleStory(journey, cycle, step ? [step] : stepsOf(cycle))])],
    };
  }
  throw refusal("not-found", `There is no Chain, Cycle or Step "${typed}".`, "See them all with: gil story --all");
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

/** As `storyOf`, and the Existence when that or a Memory is asked for. */
export function tellStory(place: Place, typed: string | undefined, isAudit: boolean): Story {
  using store = openStore(place);
  const short = parseShortRef(typed ?? "");
  return lookAt(store, (journey) => {
    const isExistence = short === "X1" || recall(store, (memories) => memories.at(`memory:${short}`));
    return isExistence ? { chains: [], existence: existenceOf(store, journey) } : storyOf(journey, typed, isAudit);
  });
}
