import { escapeControls, quotePath } from "../../../plumbing/cli/text.ts";
import { type CheckState, isPassing } from "../../view/check-state.ts";
import type { MonitorView, Request, Standing } from "../../view/monitor.ts";
import { CLAIM, FACT, lines, oneLine, paragraphs } from "../../view/prose.ts";
import * as telling from "./telling.ts";
import type { Words } from "./words/english.ts";

const WIDTH = 80;
const MOST_CHECKS = 2;
const MOST_MARKS = 24;
const WIDE = /[\p{Script=Hangul}\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Emoji_Presentation}]/u;
const MARKS: Record<Standing, string> = {
  open: "○",
  agreed: "■",
  proven: "●",
  guarded: "◐",
  claimed: "△",
  failed: "×",
};

/** Cuts a line to the terminal's width, in which Korean takes two columns a letter. */
function fitted(line: string): string {
  const letters = [...escapeControls(line).slice(0, 2 * WIDTH + 2)];
  let used = 0;
  const ends = letters.map((letter) => used += WIDE.test(letter) ? 2 : 1);
  return used <= WIDTH ? letters.join("") : `${letters.filter((_, index) => ends[index] < WIDTH).join("")}…`;
}

function section(title: string, ...rows: readonly (string | false | undefined | null)[]): string {
  return lines(fitted(title), rows.map((row) => row && fitted(`  ${row}`)));
}

function said({ label, text, remark, isClaim = true }: telling.Line & { isClaim?: boolean }): string {
  return `${label && `${label}${remark ? ` (${remark})` : ""}: `}${isClaim ? `${CLAIM} ` : ""}${oneLine(text)}`;
}

function checkLine(check: CheckState, words: Words): string {
  const measured = telling.measurement(check, words);
  const mark = isPassing(check) ? "✓" : check.state === "unrun" || check.state === "unmet" ? "○" : "×";
  return `${FACT} ${mark} ${words.checkStates[check.state]}${measured && ` (${measured})`}: ${oneLine(check.command)}`;
}

function needsYou(request: Request, words: Words): string {
  return section(
    `${words.needsYou.toUpperCase()}  gil approve`,
    words.requests[request.kind],
    said({ label: "", text: request.statement }),
    ...telling.termsOf(request, words).slice(0, 1).map(({ label, items }) => `${label}: ${oneLine(items.join(", "))}`),
  );
}

function now(view: MonitorView, words: Words): string {
  const checks = telling.failingFirst(view.now.checks);
  const hidden = checks.length > MOST_CHECKS + 1 ? checks.length - MOST_CHECKS : 0;
  return section(
    `${words.now.toUpperCase()}  ${telling.stateOfPlay(view, words).text}`,
    said(telling.headline(view.now, words)),
    said(telling.criterion(view.now, words)),
    ...telling.remarks(view.now, words).slice(0, view.request ? 0 : 2).map(said),
    ...checks.slice(0, checks.length - hidden).map((check) => checkLine(check, words)),
    hidden > 0 && words.more(hidden),
  );
}

function next(view: MonitorView, words: Words): string {
  const { next: { who, action, will }, files: { changes }, warnings } = view;
  const paths = changes.slice(0, MOST_MARKS).map(({ path }) => oneLine(quotePath(path))).join(", ");
  return section(
    `${words.next.toUpperCase()}  ${words.who[who]}`,
    words.actions[action],
    will ? said({ label: words.plan, text: will.nextAction }) : telling.afterwards(view, words),
    changes.length > 0 && `${FACT} ${words.filesChanged(changes.length)}: ${paths}`,
    warnings.length > 0 && `! ${words.warnings[warnings[0]]}`,
  );
}

function journey({ cycles }: MonitorView, words: Words): string {
  const marks = cycles.slice(-MOST_MARKS).map(({ standing }) => MARKS[standing]).join(" ");
  const counts = telling.tally(cycles).map(({ standing, count }) =>
    `${MARKS[standing]} ${words.standings[standing]} ${count}`
  );
  return section(
    `${words.journey.toUpperCase()}  ${cycles.length > MOST_MARKS ? "… " : ""}${marks}`,
    counts.join("  "),
  );
}

function shelves(view: MonitorView, words: Words): string | false {
  const counts = (["runs", "saves", "answers"] as const).filter((name) => view[name].count > 0)
    .map((name) => `${words.folds[name]} ${view[name].count}`);
  const { running } = view.runs;
  if (running > 0) counts[0] += ` (${words.running(running)})`;
  return counts.length > 0 && section(`${words.details.toUpperCase()}  ${counts.join("  ")}`);
}

/** The Monitor on one terminal screen. */
export function renderText(view: MonitorView, words: Words): string {
  const { request, setback, cycles } = view;
  return paragraphs(
    request && needsYou(request, words),
    now(view, words),
    next(view, words),
    cycles.length > 0 && journey(view, words),
    setback && !request && section(
      `${words.why.toUpperCase()}  ${setback.overcomeIn ? words.overcome(setback.overcomeIn) : ""}`.trimEnd(),
      said({ label: words.whatFailed(setback.cycle), text: setback.hypothesis }),
      said({ label: words.lesson, text: setback.lesson }),
      telling.turnWords(setback, words),
    ),
    shelves(view, words),
  );
}
