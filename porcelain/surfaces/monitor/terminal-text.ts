import { escapeControls, quotePath } from "../../../plumbing/base/text.ts";
import { type CheckState, isPassing } from "../../view/check-state.ts";
import type { Diff } from "../../view/file-diffs.ts";
import type { MonitorView, Request, Setback, Standing } from "../../view/monitor.ts";
import { CLAIM, commandInLine, FACT, lines, oneLine, paragraphs } from "../../view/prose.ts";
import { cutTo, wrapTo } from "./text-width.ts";
import type { Words } from "./words/english.ts";
import * as wording from "./words/wording.ts";

const USUAL_WIDTH = 80;
const LEAST_WIDTH = 20;
const MOST_CHECKS = 2;
const MOST_MARKS = 24;
const MARKS: Record<Standing, string> = {
  open: "○",
  agreed: "■",
  proven: "●",
  guarded: "◐",
  claimed: "△",
  failed: "×",
};

/** A heading and the lines under it. A line is shown whole unless it is marked as an excerpt. */
type Section = readonly (string | { readonly excerpt: string } | false | null | undefined)[];

function said({ label, text, remark, isClaim = true }: wording.Line & { isClaim?: boolean }): string {
  return `${label && `${label}${remark ? ` (${remark})` : ""}: `}${isClaim ? `${CLAIM} ` : ""}${oneLine(text)}`;
}

function brief(line: Parameters<typeof said>[0]): Section[number] {
  return line.isClaim === false ? said(line) : { excerpt: said(line) };
}

function checkLine(check: CheckState, words: Words, remark?: string, most?: number): string {
  const notes = [check.state !== "unrun" && remark, wording.measurement(check, words)].filter(Boolean).join("; ");
  const mark = isPassing(check) ? "✓" : check.state === "unrun" ? "○" : "×";
  const state = (remark && words.pastStates[check.state as keyof Words["pastStates"]]) ||
    words.checkStates[check.state];
  return `${FACT} ${mark} ${state}${notes && ` (${notes})`}: ${commandInLine(check.command, most)}`;
}

function pinnedFiles({ files, omittedFiles }: Diff, words: Words): Section {
  return [
    `${words.pinnedDiff(files.length + omittedFiles)}:`,
    ...files.map(({ path, change, added, removed }) =>
      `- ${oneLine(quotePath(path))} (${words.changes[change]}, +${added} −${removed})`
    ),
    omittedFiles > 0 && words.omittedFiles(omittedFiles),
  ];
}

function background(goal: string, view: MonitorView, words: Words): Section {
  const { checks, remark } = wording.results(view, words);
  return [
    said({ label: words.goalWas, text: goal }),
    ...wording.failingFirst(checks).map((check) => checkLine(check, words, remark)),
    checks.length === 0 && words.uncheckedGoal,
  ];
}

/** Nothing here is an excerpt, because it is what the person agrees to. */
function needsYou(request: Request, view: MonitorView, words: Words): Section {
  const goal = wording.goalToJudge(view);
  return [
    `${words.needsYou.toUpperCase()}  gil approve`,
    words.requests[request.kind],
    said({ label: "", text: request.statement }),
    ...wording.termsOf(request, words).flatMap(({ label, items }) => [
      `${label}:`,
      ...items.map((item) => `- ${oneLine(item)}`),
    ]),
    ...(request.pinnedDiff ? pinnedFiles(request.pinnedDiff, words) : []),
    ...(goal ? background(goal, view, words) : []),
    wording.mayLoosen(request) && `! ${words.loosening}`,
  ];
}

function now(view: MonitorView, words: Words, width: number): Section {
  const heading = `${words.now.toUpperCase()}  ${wording.statusBadge(view, words).text}`;
  if (wording.goalToJudge(view)) return [heading];
  const { checks, remark } = wording.results(view, words);
  const hidden = checks.length > MOST_CHECKS + 1 ? checks.length - MOST_CHECKS : 0;
  const shown = wording.failingFirst(checks).slice(0, checks.length - hidden);
  return [
    heading,
    brief(wording.headline(view, words)),
    brief(wording.criterion(view, words)),
    ...wording.remarks(view.now, words).slice(0, view.request ? 0 : 2).map(brief),
    ...shown.map((check) => checkLine(check, words, remark, width)),
    hidden > 0 && words.more(hidden),
    ...wording.sideRuns(view).map((run) =>
      brief({ label: words.run(run.runId), remark: wording.runState(run, words).text, text: run.goal })
    ),
  ];
}

function next(view: MonitorView, words: Words): Section {
  const { next: { will }, files: { changes }, warnings } = view;
  const { who, action, afterwards, command } = wording.nextTurn(view, words);
  const paths = changes.slice(0, MOST_MARKS).map(({ path }) => oneLine(quotePath(path))).join(", ");
  return [
    `${words.next.toUpperCase()}  ${words.who[who]}`,
    action,
    command,
    will ? brief({ label: words.plan, text: will.nextAction }) : afterwards,
    changes.length > 0 && { excerpt: `${FACT} ${words.filesChanged(changes.length)}: ${paths}` },
    ...(warnings.includes("stray") ? [] : wording.runChanges(view, words)),
    warnings.length > 0 && `! ${wording.warningWords(warnings[0], view, words)}`,
  ];
}

function journey({ cycles }: MonitorView, words: Words): Section {
  const marks = cycles.slice(-MOST_MARKS)
    .map(({ standing, undoneFailures }) => MARKS.failed.repeat(undoneFailures) + MARKS[standing]).join(" ");
  const counts = wording.tally(cycles).map(({ standing, count }) =>
    `${MARKS[standing]} ${words.standings[standing]} ${count}`
  );
  return [`${words.journey.toUpperCase()}  ${cycles.length > MOST_MARKS ? "… " : ""}${marks}`, counts.join("  ")];
}

function why(setback: Setback, words: Words): Section {
  return [
    `${words.why.toUpperCase()}  ${setback.overcomeIn ? words.overcome(setback.overcomeIn) : ""}`.trimEnd(),
    brief({ label: words.whatFailed(setback.cycle), text: setback.hypothesis }),
    brief({ label: words.lesson, text: setback.lesson }),
    wording.turnWords(setback, words),
  ];
}

function detailCounts(view: MonitorView, words: Words): Section | false {
  const counts = (["runs", "saves", "answers"] as const).filter((name) => view[name].count > 0)
    .map((name) => `${words.folds[name]} ${view[name].count}`);
  const runs = wording.runTally(view.runs, words).map(({ text }) => text).join(", ");
  if (runs) counts[0] += ` (${runs})`;
  return counts.length > 0 && [`${words.details.toUpperCase()}  ${counts.join("  ")}`];
}

/** A narrow terminal wraps an excerpt, and so is told no less than one of the usual width. */
function laidOut(section: Section, width: number): string {
  return lines(section.map((row, index) => {
    if (!row) return false;
    const line = (index > 0 ? "  " : "") + escapeControls(typeof row === "string" ? row : row.excerpt);
    return wrapTo(typeof row === "string" ? line : cutTo(line, Math.max(width, USUAL_WIDTH)), width);
  }));
}

/** The Monitor on one terminal screen, unless a request needs more. */
export function renderText(view: MonitorView, words: Words, columns: number = USUAL_WIDTH): string {
  const { request, setback, cycles } = view;
  const width = Math.max(columns, LEAST_WIDTH);
  const sections = [
    request && needsYou(request, view, words),
    now(view, words, Math.max(width, USUAL_WIDTH)),
    next(view, words),
    cycles.length > 0 && journey(view, words),
    setback && !request && why(setback, words),
    detailCounts(view, words),
  ];
  const text = paragraphs(...sections.map((section) => section && laidOut(section, width)));
  const key = [[FACT, words.textKey.fact], [CLAIM, words.textKey.claim]].filter(([mark]) => text.includes(mark));
  const entries = key.map((entry) => wrapTo(entry.join(" = "), width));
  return paragraphs(text, entries.join(width < USUAL_WIDTH ? "\n" : "   "));
}
