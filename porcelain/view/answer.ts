import { counted, quotePath } from "../../plumbing/base/text.ts";
import type { EventClass } from "../../plumbing/journal/stream.ts";
import type { Tokens } from "../../plumbing/model/provider.ts";
import { CLAIM, FACT, lines, oneLine, paragraphs, quoted } from "./prose.ts";

export type Gate = "review-evidence" | "review-answer";

/** Lines of a file, or else an event. */
export interface CheckedCitation {
  readonly path: string | null;
  readonly start: number | null;
  readonly end: number | null;
  readonly event: number | null;
  /** Copied from the source if the citation is valid, and otherwise the model's. */
  readonly quote: string;
  /** Whether code found the quote there. It says nothing of what the quote means. */
  readonly valid: boolean;
  readonly problem: string | null;
  /** A valid quote from a Report is still someone's claim. */
  readonly class: EventClass;
}

export interface Statement {
  readonly text: string;
  /** Positions in the answer's `citations`. */
  readonly citations: readonly number[];
}

/** The last rejection of a gate that never permitted. */
export interface Objection {
  readonly gate: Gate;
  readonly by: "code" | "model";
  readonly reason: string;
}

export interface Answer {
  /** The name of its stream in the journal. */
  readonly turn: string;
  readonly question: string;
  /** The statements, a line each, with their marks. */
  readonly answer: string;
  /** A model's judgement: both gates permitted. */
  readonly reviewed: boolean;
  readonly objections: readonly Objection[];
  readonly statements: readonly Statement[];
  readonly citations: readonly CheckedCitation[];
  readonly tools: readonly string[];
  readonly rejections: { readonly evidence: number; readonly answer: number };
  readonly model: string;
  readonly modelCalls: number;
  readonly tokens: Tokens;
  /** The records that some prompt had no room for. */
  readonly leftOut: readonly number[];
}

export function citedPlace({ path, start, end, event }: CheckedCitation): string {
  if (path === null) return `event ${event}`;
  return `${oneLine(quotePath(path))}:${start}${end === start ? "" : `-${end}`}`;
}

function marksOf(citations: readonly CheckedCitation[]): string {
  const marks = citations.map((each) => `[${each.valid ? "" : "invalid citation: "}${citedPlace(each)}]`);
  return [...new Set(marks)].join(" ") || "[no citation]";
}

export function wordAnswer(statements: readonly Statement[], all: readonly CheckedCitation[]): string {
  return lines(statements.map(({ text, citations }) => `${oneLine(text)} ${marksOf(citations.map((at) => all[at]))}`));
}

function renderQuotes(citations: readonly CheckedCitation[]): string {
  const quotes = citations.filter(({ valid }) => valid).map((each) =>
    `${each.class === "fact" ? FACT : CLAIM} ${citedPlace(each)}\n${quoted(each.quote)}`
  );
  return quotes.length === 0 ? "No quote was verified." : lines("Verified quotes", [...new Set(quotes)]);
}

function renderObjection({ gate, by, reason }: Objection, index: number): string {
  const verdict = index === 0 ? `NOT REVIEWED: ${gate} did not permit this answer.` : `Nor did ${gate}.`;
  return `${verdict} ${by === "code" ? "" : `${CLAIM} `}${oneLine(reason)}`;
}

function renderFooter({ reviewed, model, tools, rejections, modelCalls, tokens, leftOut, turn }: Answer): string {
  return lines(
    reviewed && `Reviewed by ${model}. That is a model's judgement: only the quotes are verified.`,
    `Tools: ${tools.map((summary) => oneLine(summary)).join(" | ") || "none"}`,
    leftOut.length > 0 &&
      `${counted(leftOut.length, "record")} did not fit in a prompt (#${leftOut.join(", #")}). See --num-ctx.`,
    `Rejections: ${rejections.evidence} of evidence, ${rejections.answer} of drafts. ` +
      `${counted(modelCalls, "model call")}, ${tokens.prompt} tokens in and ${tokens.reply} out. Turn ${turn}.`,
  );
}

export function renderAnswer(answer: Answer): string {
  return paragraphs(
    lines(answer.objections.map(renderObjection)),
    lines(answer.answer.split("\n").map((line) => `${CLAIM} ${line}`)),
    renderQuotes(answer.citations),
    renderFooter(answer),
  );
}
