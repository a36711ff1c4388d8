import { columns, counted, indent, listSome } from "../../plumbing/base/text.ts";
import type { CheckReport } from "../../plumbing/checks/check-report.ts";
import { commandOf } from "../../plumbing/checks/check.ts";
import type { Receipt } from "../../plumbing/evidence/receipt.ts";
import type { RunProof } from "../../plumbing/proof/proof.ts";
import type { ProcessOutput } from "../../plumbing/sandbox/workspace/output-tree.ts";
import { renderChecks } from "./check-report.ts";
import { doubtLines, firstLines } from "./proof.ts";
import { commandInLine, lines, oneLine, paragraphs, quoted } from "./prose.ts";

export type Execution = "running" | "paused" | "succeeded" | "failed" | "quarantined";
export type Verification = "pending" | "verified" | "violated";

/** `blocked` is pending behind a failed task. `interrupted` was running when its owner stopped. */
export type TaskStatus = "pending" | "blocked" | "running" | "interrupted" | "succeeded" | "failed";

export interface TaskView {
  readonly id: string;
  readonly status: TaskStatus;
  readonly attempts: number;
  /** The worker that is running it, or that ran it. Null on this machine, and while it waits in the queue. */
  readonly worker: string | null;
  readonly failure: string | null;
  /** The end of what the failing process printed. */
  readonly output: string | null;
  /** The earlier run whose result was taken over. */
  readonly adoptedFrom: string | null;
  /** Secrets that it wrote, which are never stored. */
  readonly withheld: readonly string[];
}

export interface WorkersView {
  readonly server: string;
  /** Why no worker is taking its processes, while that lasts. */
  readonly waiting: string | null;
  /** The worker that was last given one of the run's own checks. */
  readonly checking: string | null;
  /** Why messages and results were refused, each reason once. */
  readonly refused: readonly string[];
}

/** Whether a run can go on, and how. */
export interface Recovery {
  readonly readiness: "ready" | "blocked" | "running" | "finished";
  /** A short code. Where recovery is refused, it is the refusal's code. */
  readonly reason: string;
  readonly explanation: string;
  /** Exactly what to run next, if anything. */
  readonly command: string | null;
}

export interface RunView {
  readonly runId: string;
  readonly goal: string;
  readonly profile: string;
  readonly execution: Execution;
  readonly verification: Verification;
  readonly failure: string | null;
  readonly contractDigest: string;
  readonly baseDigest: string;
  readonly candidateDigest: string | null;
  readonly revision: number;
  readonly generation: number;
  readonly modelRequests: number;
  readonly tasks: readonly TaskView[];
  readonly checks: CheckReport | null;
  /** Null until it is judged, and if no check reports single tests. */
  readonly proof: RunProof | null;
  readonly unconfined: boolean;
  readonly startedAt: string;
  readonly predecessor: string | null;
  readonly successor: string | null;
  readonly applied: boolean;
  readonly published: string | null;
  /** Null unless its last generation was given workers. */
  readonly workers: WorkersView | null;
}

export type InspectedRun = RunView & Recovery;

const STATUS_ORDER: readonly TaskStatus[] = ["running", "failed", "interrupted", "blocked", "pending", "succeeded"];
const MOST_TASKS_SHOWN = 20;
const MOST_REFUSALS_SHOWN = 5;
const MOST_FINDINGS_SHOWN = 10;
const MOST_FINDINGS_IN_REASON = 3;
const MOST_MESSAGE_LINES = 12;

const HELD_BY_PINS =
  "Only the pinned files stand in the way. If the writer is meant to change them, as a formatter is, " +
  'list them under "unprotect" in the contract.';

const HELD_BY_DOUBTS = "Only the doubts stand in the way. If the writer is meant to change those tests or settings, " +
  'list them under "unprotect" in the contract.';

export const OWNER_STOPPED = "The process that was running it stopped.";

function proofReasons({ broken, failures, doubts }: RunProof): string[] {
  const [first] = failures;
  const fate = first && broken.includes(first.id) ? "broke" : "fails";
  const others = broken.filter((id) => id !== first?.id).map((id) => oneLine(id));
  return [
    ...(first ? [`The test ${oneLine(first.id)} ${fate} (${oneLine(first.message, 300)}).`] : []),
    ...(others.length > 0 ? [`Also broken: ${listSome(others, MOST_FINDINGS_IN_REASON)}.`] : []),
    ...doubts.slice(0, MOST_FINDINGS_IN_REASON).map(({ kind, message }) =>
      `In doubt (${kind}): ${oneLine(message, 300)}`
    ),
  ];
}

export function whyViolated({ checks }: CheckReport, proof?: RunProof): string {
  const failed = checks.filter(({ passed }) => !passed);
  const reasons = failed.map(({ check, failure }) => `The check ${check} ${failure}.`);
  return [...reasons, ...(proof ? proofReasons(proof) : [])].join(" ");
}

function isHeldByPins({ checks }: CheckReport): boolean {
  return checks.some(({ passed }) => !passed) && checks.every(({ actual }) => actual === "passed");
}

/** No contract allows a `special-case`, nor a doubt that names no file. */
function isHeldByDoubts({ checks }: CheckReport, { verdict, doubts }: RunProof): boolean {
  const isAboutEdits = doubts.every(({ kind, paths }) => /-changed?$/.test(kind) && paths.length > 0);
  return verdict === "review" && isAboutEdits && checks.every(({ passed }) => passed);
}

function renderTests({ counts, broken, failures, doubts }: RunProof): string {
  const failing = failures.slice(0, MOST_FINDINGS_SHOWN).flatMap(({ id, message }) => [
    `${broken.includes(id) ? "broke" : "fails"} ${oneLine(id)}`,
    message && quoted(firstLines(message, MOST_MESSAGE_LINES)),
  ]);
  return lines(
    `${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped, ${counted(doubts.length, "doubt")}`,
    failing,
    doubts.slice(0, MOST_FINDINGS_SHOWN).map((doubt) => `doubt ${doubtLines(doubt)}`),
  );
}

function tally(tasks: readonly Pick<TaskView, "status">[]): string {
  const groups = Object.groupBy(tasks, ({ status }) => status);
  return STATUS_ORDER.flatMap((status) => (groups[status] ? `${groups[status].length} ${status}` : [])).join(", ");
}

function taskRow({ id, status, attempts, adoptedFrom, worker }: TaskView): [string, string] {
  const remark = adoptedFrom ? ` (taken from ${adoptedFrom})` : attempts > 1 ? ` (attempt ${attempts})` : "";
  return [id, status + (worker ? ` on ${worker}` : "") + remark];
}

/** Every task when they fit, and otherwise the ones that matter most. */
export function renderTasks(tasks: readonly TaskView[], most: number = MOST_TASKS_SHOWN): string {
  const urgency = ({ status }: TaskView): number => STATUS_ORDER.indexOf(status);
  const shown = tasks.length <= most ? tasks : tasks.toSorted((a, b) => urgency(a) - urgency(b)).slice(0, most - 1);
  return indent(
    lines(
      columns(shown.map(taskRow)),
      shown.length < tasks.length && `${counted(tasks.length, "task")} in all: ${tally(tasks)}`,
    ),
  );
}

export function headline({ execution, verification }: Pick<RunView, "execution" | "verification">): string {
  return verification === "pending" ? execution : verification;
}

type Row = [string, string];

function factsOf(run: RunView): Row[] {
  const refused = (run.workers?.refused ?? []).slice(-MOST_REFUSALS_SHOWN);
  const rows: (Row | null | undefined | false | "")[] = [
    ["Goal", oneLine(run.goal, 200)],
    ["Base", run.baseDigest],
    run.candidateDigest && ["Candidate", run.candidateDigest],
    ["Generation", `${run.generation} (revision ${run.revision})`],
    run.modelRequests > 0 && ["Requests", String(run.modelRequests)],
    run.workers && ["Workers", run.workers.server],
    run.workers?.checking && ["Checks on", run.workers.checking],
    run.workers?.waiting && ["Waiting", oneLine(run.workers.waiting)],
    ...refused.map((reason): Row => ["Refused", oneLine(reason)]),
    run.predecessor && ["Amends", run.predecessor],
    run.published && ["Published", run.published],
  ];
  return rows.filter((row) => Array.isArray(row));
}

export function renderRun(run: InspectedRun): string {
  const failed = run.tasks.filter(({ failure }) => failure).slice(0, MOST_TASKS_SHOWN);
  // A lone writer's failure is the run's too, and has just been shown with its output.
  const explanation = run.explanation.replace(failed.at(0)?.failure ?? "", "");
  const running = run.tasks.filter(({ status }) => status === "running").length;
  const withheld = run.tasks.flatMap((task) => task.withheld);
  return paragraphs(
    lines(`Run ${run.runId}: ${headline(run)}${run.unconfined ? " (unconfined)" : ""}`, indent(columns(factsOf(run)))),
    lines("Tasks", renderTasks(run.tasks, Math.max(MOST_TASKS_SHOWN, running + 1))),
    lines(failed.flatMap(({ id, failure, output }) => [`${id}: ${failure}`, output && quoted(output)])),
    withheld.length > 0 &&
      `Secrets are never stored, so these are not in the candidate: ${oneLine(withheld.join(", "), 400)}`,
    run.checks && lines("Checks", indent(renderChecks(run.checks, true)), isHeldByPins(run.checks) && HELD_BY_PINS),
    run.proof &&
      lines("Tests", indent(renderTests(run.proof)), isHeldByDoubts(run.checks!, run.proof) && HELD_BY_DOUBTS),
    lines(explanation.trimStart(), run.command && `  ${run.command}`),
  );
}

export interface RunLog {
  /** Null for the run's own checks. */
  readonly task: string | null;
  readonly generation: number;
  readonly argv: readonly string[];
  /** Null for a process whose owner stopped before it could write a receipt. */
  readonly receipt: (Receipt & Partial<ProcessOutput>) | null;
}

function endingOf(receipt: Receipt | null): string {
  if (!receipt) return "no receipt";
  return receipt.ending === "exited" ? receipt.signal ?? `exit ${receipt.exitCode}` : receipt.ending;
}

export function renderLogs(logs: readonly RunLog[]): string {
  return paragraphs(...logs.map(({ task, generation, argv, receipt }) => {
    const output = [receipt?.stdout.text, receipt?.stderr.text].map((text) => text && quoted(text));
    const where = receipt?.worker ? `, on ${receipt.worker.name}` : "";
    return lines(
      `[${task ?? "checks"}, generation ${generation}${where}] ${commandInLine(commandOf({ argv }))} (${
        endingOf(receipt)
      })`,
      output,
    );
  })) || "No process has been started.";
}
