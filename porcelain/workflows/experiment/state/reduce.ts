import { describeCheck } from "../../../../plumbing/checks/check.ts";
import type { State } from "../../../../plumbing/journal/state.ts";
import type { Stream } from "../../../../plumbing/journal/stream.ts";
import type { RestorePoint } from "../../../../plumbing/restore/return-to.ts";
import { refKey } from "../../../../plumbing/store/refs.ts";
import type { Aside } from "../../../view/aside.ts";
import { outcomeLine } from "../../../view/check-report.ts";
import type { FailedApproach } from "../../../view/repeats.ts";
import { CLASSES, type EventData, type ExperimentEvent } from "./events.ts";
import type { Report } from "./grammar.ts";
import {
  approvalBy,
  type Chain,
  type Cycle,
  type InheritedState,
  Journey,
  type Knowledge,
  type Project,
  type Step,
  type StepRef,
  type Verdict,
} from "./journey.ts";
import { failuresLike, indexFailure } from "./likeness.ts";

const LETTERS = { wills: "W", journey: "J", knowledge: "K", relations: "R" } as const;

class Editor extends Journey {
  setProject(changes: Partial<Project>): void {
    this.state.set("project", { ...this.project, ...changes });
  }

  setFooting(changes: Partial<InheritedState>): void {
    this.setProject({ footing: { ...this.footing, ...changes } });
  }

  setChain(changes: Partial<Chain>): void {
    this.state.set(this.chain.ref, { ...this.chain, ...changes });
  }

  setCycle(changes: Partial<Cycle>): void {
    this.state.set(this.cycle.ref, { ...this.cycle, ...changes });
  }

  setStep(changes: Partial<Step>): void {
    this.state.set(this.step!.ref, { ...this.step, ...changes });
  }

  count(what: keyof Project["counts"]): number {
    const number = this.project.counts[what] + 1;
    this.setProject({ counts: { ...this.project.counts, [what]: number } });
    return number;
  }

  takeSnapshot(baseline: RestorePoint): void {
    this.count("snapshots");
    this.setFooting({ baseline });
    this.state.set(refKey(baseline.ref), baseline.tree);
  }

  recordFailure(lesson: string): void {
    const { ref, closed } = this.stepAt(this.cycle.lastHypothesis)!;
    const observed = this.cycle.lastRun?.report.checks.map(outcomeLine) ?? [];
    const failure: FailedApproach = { step: ref, hypothesis: closed!.report.hypothesis, lesson, observed };
    const number = this.count("failures");
    this.state.set(`failure/${number}`, failure);
    indexFailure(this.state, number, failure.hypothesis);
  }

  /** Numbers something that the present Step adds to the Existence. */
  originate(what: keyof typeof LETTERS): number {
    const number = this.count(what);
    this.state.set(`origin/${LETTERS[what]}${number}`, this.step!.ref);
    return number;
  }

  recordHypothesis({ hypothesis }: Report): void {
    this.setCycle({ lastHypothesis: this.step!.ref });
    this.setStep({ resembles: failuresLike(this.state, hypothesis, (number) => this.failureAt(number).hypothesis) });
  }

  recordTrial(): void {
    const key = `tried/${this.footing.baseline.tree}`;
    const repeats = this.state.get<StepRef>(key);
    if (repeats) this.setStep({ repeats });
    this.state.set(key, this.step!.ref);
  }

  recordOutcome(report: Report): void {
    const [verdict, lesson] = [report.verdict as Verdict, report.lesson];
    const ref = `knowledge:K${this.originate("knowledge")}` as const;
    this.state.set(ref, { ref, step: this.step!.ref, verdict, lesson } satisfies Knowledge);
    this.setCycle({ verdict, lessons: [...this.cycle.lessons, lesson] });
    if (verdict === "failure") this.recordFailure(lesson);
  }

  recordAside(aside: Aside): void {
    this.setCycle({ asides: [...this.cycle.asides, aside] });
  }

  recordAnswer({ approved, channel }: EventData["approval.answered"]): void {
    const { effect: { kind }, proposal } = this.project.pending!;
    if (kind === "synthesis") this.setStep({ approval: { approved, channel, comment: null } });
    if (approved && (kind === "amendment" || kind === "dependencies")) {
      this.recordAside({ kind, reason: proposal.statement, approval: approvalBy(channel) });
    }
    this.setProject({ pending: null, lastAnswer: { approved, comment: null } });
  }
}

const NEW_CHAIN = { goal: null, checks: [], checksAgreedOn: null, verdict: null, report: null } as const;

const NEW_CYCLE: Omit<Cycle, keyof EventData["cycle.opened"]> = {
  steps: 0,
  subject: null,
  criterion: null,
  entryTree: null,
  checks: [],
  entryRun: null,
  lastRun: null,
  lastHypothesis: null,
  acceptedDependencies: null,
  lessons: [],
  asides: [],
  approval: null,
  verdict: null,
  assurance: null,
  fixed: [],
  selfJudged: [],
  closed: null,
};

const NO_COUNTS: Project["counts"] = {
  chains: 0,
  cycles: 0,
  snapshots: 0,
  wills: 0,
  journey: 0,
  knowledge: 0,
  relations: 0,
  failures: 0,
  adoptions: 0,
};

const REDUCERS: { [Type in keyof EventData]: (journey: Editor, data: EventData[Type]) => void } = {
  "project.started"(journey, { unattended, baseline }) {
    const footing = { baseline, pinned: null, protect: [], held: [], adoptions: 0 };
    const project: Project = {
      unattended,
      counts: NO_COUNTS,
      footing,
      pending: null,
      turn: null,
      relation: null,
      lastAnswer: null,
    };
    journey.state.set("project", project);
    journey.takeSnapshot(baseline);
  },
  "snapshot.taken": (journey, baseline) => journey.takeSnapshot(baseline),

  "chain.opened"(journey, { ref }) {
    // What the person allowed the sandbox is about the project, so a successor keeps it.
    const { grants = { mounts: [], env: [] }, unprotect = [] } = journey.chain ?? {};
    const firstCycle = journey.project.counts.cycles + 1;
    const chain: Chain = { ...NEW_CHAIN, ref, firstCycle, grants, unprotect };
    journey.count("chains");
    journey.setFooting({ held: [] });
    journey.state.set(ref, chain);
  },
  "chain.closed": (journey, { report }) => journey.setChain({ report }),

  "cycle.opened"(journey, links) {
    const cycle: Cycle = { ...links, ...NEW_CYCLE };
    journey.count("cycles");
    journey.setProject({ turn: null });
    journey.state.set(links.ref, cycle);
  },
  "cycle.closed": (journey, { report }) => journey.setCycle({ closed: { report, footing: journey.footing } }),

  "step.opened"(journey, links) {
    const previous = journey.step;
    if (links.kind === "hypothesis" && previous?.kind === "analysis") {
      journey.recordFailure(previous.closed!.report.interpretation);
    }
    const step: Step = { ...links, will: null, checks: null, approval: null, closed: null };
    journey.setCycle({ steps: journey.cycle.steps + 1 });
    journey.setProject({ turn: null });
    journey.state.set(links.ref, step);
  },
  "will.declared"(journey, will) {
    journey.originate("wills");
    journey.setStep({ will });
  },
  "step.closed"(journey, { kind, report }) {
    journey.originate("journey");
    if (report.relation) journey.originate("relations");
    journey.setStep({ closed: { report, footing: journey.footing } });
    journey.setProject({ lastAnswer: null, relation: report.relation ?? journey.project.relation });
    if (kind === "define") {
      journey.setCycle({
        subject: report.problem,
        criterion: report.success_condition,
        entryTree: journey.footing.baseline.tree,
      });
    }
    if (kind === "hypothesis") journey.recordHypothesis(report);
    if (kind === "verify") journey.recordTrial();
    if (kind === "outcome") journey.recordOutcome(report);
  },

  "goal.agreed"(journey, { statement, channel, verdict }) {
    journey.setCycle({ subject: statement, approval: approvalBy(channel) });
    // A Closing Interview's statement is about how the Chain ended, and does not replace what it was for.
    const goal = { statement, channel, comment: journey.project.lastAnswer!.comment };
    journey.setChain({ verdict, goal: verdict && journey.chain.goal ? journey.chain.goal : goal });
  },
  "checks.agreed"(journey, { scope, checks }) {
    if (scope === "cycle") return journey.setCycle({ checks });
    journey.setChain({ checks, checksAgreedOn: journey.chain.checksAgreedOn ?? journey.footing.baseline.tree });
  },
  "sandbox.widened": (journey, { grants, unprotect }) => journey.setChain({ grants, unprotect }),
  "tests.pinned": (journey, { tree, protect }) => journey.setFooting({ pinned: tree, protect }),
  "checks.observed"(journey, { on, run }) {
    const acceptance = journey.chain.checks.map(describeCheck);
    const passed = run.report.checks.filter(({ passed, check }) => passed && acceptance.includes(check));
    journey.setFooting({ held: [...new Set([...journey.footing.held, ...passed.map(({ check }) => check)])] });
    journey.setCycle(on === "entry" ? { entryRun: run, lastRun: run } : { lastRun: run });
    if (!journey.step!.closed) journey.setStep({ checks: run.report });
  },
  "success.assured": (journey, { assurance, fixed = [], selfJudged = [] }) =>
    journey.setCycle({ assurance, fixed, selfJudged }),

  "approval.requested": (journey, pending) => journey.setProject({ pending, lastAnswer: null }),
  "approval.answered": (journey, answer) => journey.recordAnswer(answer),
  "approval.relayed": (journey, answer) => journey.recordAnswer(answer),
  "approval.commented"(journey, { comment, step }) {
    if (step) journey.setStep({ approval: { ...journey.step!.approval!, comment } });
    journey.setProject({ lastAnswer: { ...journey.project.lastAnswer!, comment } });
  },
  "dependencies.accepted": (journey, { digest }) => journey.setCycle({ acceptedDependencies: digest }),

  "changes.adopted"(journey, adoption) {
    const number = journey.count("adoptions");
    journey.state.set(`adoption/${number}`, adoption);
    journey.setFooting({ adoptions: number });
  },
  "adoption.explained"(journey, { reason, channel }) {
    const { from, to } = journey.adoptionAt(journey.project.counts.adoptions).commits;
    const moved = from && to && from !== to ? { commits: { from, to } } : {};
    journey.recordAside({ kind: "adoption", reason, approval: channel && approvalBy(channel), ...moved });
  },
  "revisit.made"(journey, { target, from, footing }) {
    if (!journey.cycle.closed) journey.setCycle({ verdict: null });
    journey.setProject({ footing, turn: { target, from } });
  },
};

export const EXPERIMENT: Stream<ExperimentEvent> = {
  name: "experiment",
  version: 6,
  classes: CLASSES,
  reduce(state: State, { type, data }: ExperimentEvent): void {
    (REDUCERS[type] as (journey: Editor, data: unknown) => void)(new Editor(state), data);
  },
};
