import { refusal } from "../../../../plumbing/base/refusal.ts";
import { describeCheck } from "../../../../plumbing/checks/check.ts";
import { findStore, type Place } from "../../../../plumbing/store/store.ts";
import { currentTree } from "../../../../plumbing/watch/current-tree.ts";
import { asideLine } from "../../../view/aside.ts";
import { fitSections, type FittedSection, renderSections, type Section } from "../../../view/budget.ts";
import { pinRemarks } from "../../../view/check-report.ts";
import { type Memory, memoryLine } from "../../../view/existence.ts";
import { renderProposal } from "../../../view/proposal.ts";
import { changeLine, CLAIM, commandInLine, ending, FACT, lines, oneLine, quoted } from "../../../view/prose.ts";
import { failureLine, observedLines, repeatWarnings } from "../../../view/repeats.ts";
import {
  goalLine,
  observedLine,
  positionLine,
  type Status,
  verdictLine,
  warningsOf,
  willLine,
  worldLine,
} from "../../../view/status.ts";
import { checksInForce, isExperimenting } from "../rules/terms.ts";
import { type Journey, stepRef } from "../state/journey.ts";
import { lookAt } from "../state/look.ts";
import { recall } from "../state/memory.ts";
import { dueIn } from "./due.ts";
import { cycleView, statusFrom } from "./status.ts";
import { stepStory } from "./story.ts";

export const DEFAULT_BUDGET = 8000;
const SMALLEST_BUDGET = 1000;
const LAST_ESSENTIAL_RANK = 3;
const SHORTEST_FIELD = 40;
/** Of the budget: for one field of a Report, for the goal, for all failed approaches and for all Memories. */
const SHARES = { field: 1 / 20, goal: 1 / 8, failures: 1 / 3, memories: 1 / 3 };
const OUTPUT_LENGTH = 1200;

export interface Context extends Partial<Status> {
  readonly sections: readonly FittedSection[];
  /** At most as long as the budget. */
  readonly text: string;
}

function fixed(
  title: string,
  rank: number,
  more: string,
  items: readonly (string | false | null | undefined)[],
): Section {
  const present = items.filter((item): item is string => Boolean(item));
  return { title, rank, more, count: present.length, items: present, isEssential: rank <= LAST_ESSENTIAL_RANK };
}

/** Items numbered from `last` down to `first`, of which only those that fit are ever read from the store. */
function history(
  title: string,
  rank: number,
  more: string,
  [first, last]: [number, number],
  tell: (number: number) => string,
): Section {
  function* items(): Generator<string> {
    for (let number = last; number >= first; number--) yield tell(number);
  }
  return { title, rank, more, count: Math.max(0, last - first + 1), items: items(), isNewestFirst: true };
}

function presentSections(journey: Journey, status: Status, budget: number): Section[] {
  const most = Math.floor(budget * SHARES.field);
  const said = (text: string | null): string => oneLine(text, most);
  const { project: { pending, relation, lastAnswer }, cycle, chain } = journey;
  const report = status.checks;
  const failing = report?.checks.filter(({ output }) => output !== "") ?? [];
  const checkLine = (check: string): string => {
    const outcome = report?.checks.find((each) => each.check === check);
    return outcome ? observedLine(outcome, status) : `${commandInLine(check)} (not run on ${status.baseline})`;
  };

  return [
    fixed("# Goal", 1, "gil story", [
      goalLine(status.chain!, Math.floor(budget * SHARES.goal)),
      relation && `Working with the person: ${CLAIM} ${said(relation)}`,
    ]),
    fixed("# Now", 0, "gil status", [
      lines(positionLine(status), `Files: ${FACT} ${worldLine(status)}`, warningsOf(status)),
      status.will && `Will: ${willLine(status.will, most)}`,
      isExperimenting(journey) &&
      `Problem: ${CLAIM} ${said(cycle.subject)} | Success means: ${said(cycle.criterion)}`,
      pending && lines("Waiting for approval.", renderProposal(pending.proposal)),
      lastAnswer?.comment &&
      `The last proposal was ${lastAnswer.approved ? "approved" : "rejected"}: ${CLAIM} ${said(lastAnswer.comment)}`,
    ]),
    fixed("# Checks", 2, "gil check", [
      ...checksInForce(journey).map(describeCheck).map(checkLine),
      ...(report && !chain.report ? pinRemarks(report) : []),
    ]),
    fixed("# Tried before", 5, "gil status", repeatWarnings(status, Math.floor(most / 4))),
    fixed("# Amended and adopted", 6, `gil story ${cycle.ref}`, status.asides.map((aside) => asideLine(aside, most))),
    fixed("# Changed files", 6, "gil diff --stat", status.changes.map(changeLine)),
    fixed(
      "# Last failing output",
      5,
      "gil check",
      failing.map(({ check, output }) => lines(commandInLine(check), quoted(ending(output, OUTPUT_LENGTH)))),
    ),
  ];
}

/** It matters more that every one is named than that any is told in full, so they get shorter as they get more. */
function failedApproaches(journey: Journey, budget: number): Section {
  const { failures } = journey.project.counts;
  const usual = Math.floor(budget * SHARES.field);
  const share = Math.floor(budget * SHARES.failures / failures / 2);
  const most = Math.max(SHORTEST_FIELD, Math.min(usual, share));
  return history("# Failed approaches", 4, "gil story --all", [1, failures], (number) => {
    const failure = journey.failureAt(number);
    return lines(failureLine(failure, most), most >= usual / 2 && observedLines(failure.observed, most));
  });
}

/** A Memory is an instruction, and half of one may mislead, so each is given whole and the rest are counted. */
function memorySection(memories: readonly Memory[], budget: number): Section {
  const newestFirst = memories.toReversed().map((memory) => memoryLine(memory));
  return {
    ...fixed("# Remember", LAST_ESSENTIAL_RANK, "gil remember", newestFirst),
    isNewestFirst: true,
    mostRoom: Math.floor(budget * SHARES.memories),
  };
}

function pastSections(journey: Journey, budget: number): Section[] {
  const { project: { counts }, cycle, chain } = journey;
  const said = (text: string | undefined): string => oneLine(text, Math.floor(budget * SHARES.field));
  const closedSteps = cycle.closed ? 0 : cycle.steps - (journey.step && !journey.step.closed ? 1 : 0);
  const closedCycles = counts.cycles - (cycle.closed ? 0 : 1);
  return [
    failedApproaches(journey, budget),
    history(`# Steps of ${cycle.ref}`, 7, `gil story ${cycle.ref}`, [1, closedSteps], (number) => {
      const { ref, kind, report } = stepStory(cycle, journey.stepAt(stepRef(cycle, number))!);
      const fields = Object.entries(report).filter(([name]) => !name.startsWith("next_direction."));
      return `${ref} ${kind} ${CLAIM} ${fields.map(([name, value]) => `${name}: ${said(value)}`).join(" | ")}`;
    }),
    history("# Earlier Cycles", 8, "gil story", [chain.firstCycle, closedCycles], (number) => {
      const earlier = journey.cycleAt(`cycle:C${number}`)!;
      const verdict = earlier.kind === "experiment" ? `, ${verdictLine(cycleView(earlier))}` : "";
      const handoff = said(earlier.closed!.report.handoff_summary);
      return `${earlier.ref} ${earlier.kind}${verdict}: ${CLAIM} ${handoff} | Lesson: ${said(earlier.lessons.at(-1))}`;
    }),
    history("# Earlier Chains", 9, "gil story", [1, counts.chains - (chain.report ? 0 : 1)], (number) => {
      const { ref, verdict, goal, report } = journey.chainAt(`chain:C${number}`)!;
      return `${ref}, ${verdict}: ${CLAIM} Goal: ${said(goal?.statement)} | ${said(report!.handoff_summary)}`;
    }),
  ];
}

/** What a newly started agent needs in order to go on, within a budget of characters. */
export async function contextOf(place: Place, budget: number = DEFAULT_BUDGET): Promise<Context> {
  if (!(budget >= SMALLEST_BUDGET)) {
    throw refusal("usage", `The budget must be at least ${SMALLEST_BUDGET} characters.`, "See: gil context --help");
  }
  using store = findStore(place);
  const scan = store && await currentTree(store);

  return lookAt(store, (journey) => {
    const status = store && statusFrom(store, journey, scan!);
    const { advice, next, form } = { ...dueIn(journey), ...status };
    const all = [
      memorySection(recall(store, ({ inForce }) => inForce), budget),
      ...(journey.isStarted
        ? [...presentSections(journey, status!, budget), ...pastSections(journey, budget)]
        : [fixed("# Now", 0, "gil help", ["No experiment has been started."])]),
      { ...fixed("# Next", 2, "gil next", [`${advice} (${next.join("; ")})`, form]), isIndivisible: true },
    ];
    // One character is kept for the newline that ends the text.
    const sections = fitSections(all, budget - 1);
    return { ...status, sections, text: renderSections(sections) };
  });
}
