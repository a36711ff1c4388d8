import type { Snapshot } from "../../../../plumbing/scan/scan.ts";
import type { Store } from "../../../../plumbing/store/store.ts";
import { type DiffLimits, liveDiff, storedDiff } from "../../../view/file-diffs.ts";
import type { ExperimentOverview, Request, Unfolded, Warning } from "../../../view/monitor.ts";
import type { Status } from "../../../view/status.ts";
import { digestOfPending } from "../rules/approval.ts";
import type { ExperimentState, Pending } from "../state/experiment-state.ts";
import { isVerifying, positionOf } from "../state/position.ts";
import { readState } from "../state/read-state.ts";
import { measuresIn } from "./overview-measures.ts";
import { cycleNode, setbackOf, upcomingAfter } from "./overview-past.ts";
import { nextOf, nowOf } from "./overview-present.ts";
import { baselineOf, statusFrom } from "./status.ts";

/** The person is agreeing to these lines, so far more of them are shown than of any other diff. */
const FOR_APPROVAL: DiffLimits = { files: 500, lines: 10_000 };

export const NOTHING_YET: ExperimentOverview = {
  request: null,
  now: {
    phase: "unstarted",
    chain: null,
    problem: null,
    criterion: null,
    idea: null,
    reported: null,
    exchange: null,
    closing: null,
    checks: [],
    assurance: null,
    isSuperseded: false,
  },
  next: { who: "person", action: "begin", will: null, rejection: null },
  cycles: [],
  upcoming: null,
  setback: null,
  measures: { count: 0, items: null },
  files: { changes: [], unreadable: [], diff: null },
  warnings: [],
};

function requestKind(state: ExperimentState, { effect }: Pending): Request["kind"] {
  if (effect.kind !== "synthesis") return effect.kind;
  return state.stepAt(effect.step)!.closed!.report.chain_verdict as Request["kind"] | undefined ?? "goal";
}

function requestOf(store: Store, state: ExperimentState): Request | null {
  const { pending } = state.project;
  if (!pending) return null;
  const { proposal: { heading: _inEnglish, ...proposal }, repin } = pending;
  return {
    ...proposal,
    kind: requestKind(state, pending),
    digest: digestOfPending(state),
    pinnedDiff: repin && storedDiff(store, repin.from, repin.to, FOR_APPROVAL),
  };
}

function warningsAbout(state: ExperimentState, status: Status): Warning[] {
  const position = positionOf(state);
  const mayChange = isVerifying(position) || ["unstarted", "waiting", "between-chains"].includes(position.at);
  const holding: Record<Warning, boolean> = {
    stray: status.world === "dirty" && !mayChange,
    unreadable: status.world === "unknown",
    unfinishedRestore: status.unfinishedRestore,
    unconfined: status.unconfined,
    unattended: state.isStarted && state.project.unattended,
  };
  return (Object.keys(holding) as Warning[]).filter((warning) => holding[warning]);
}

/** Where the experiments stand and how they got there, for a person who has not followed them. */
export function overviewOf(store: Store, scan: Snapshot, isUnfolded: Unfolded): ExperimentOverview {
  return readState(store, (state) => {
    const status = statusFrom(store, state, scan);
    const baseline = baselineOf(store, state);
    const changes = baseline ? status.changes : [];
    const diff = baseline && changes.length > 0 && isUnfolded("files") ? liveDiff(store, baseline.tree, scan) : null;
    const files = { changes, unreadable: status.unreadable.map(({ path }) => path), diff };
    const warnings = warningsAbout(state, status);
    if (!state.isStarted) return { ...NOTHING_YET, files, warnings };

    const cycles = state.cyclesFrom(1);
    return {
      request: requestOf(store, state),
      now: nowOf(state, cycles),
      next: nextOf(state),
      cycles: cycles.map((cycle) => cycleNode(store, state, cycle, isUnfolded)),
      upcoming: upcomingAfter(state.cycle),
      setback: setbackOf(state, cycles),
      measures: measuresIn(state, cycles, isUnfolded("measures")),
      files,
      warnings,
    };
  });
}

export function isWaiting(store: Store): boolean {
  return readState(store, (state) => positionOf(state).at === "waiting");
}
