import { counted, quotePath } from "../../plumbing/base/text.ts";
import type { Answer, CheckedCitation, Objection } from "../../plumbing/model/checked-answer.ts";
import { CLAIM, FACT, lines, oneLine, paragraphs, quoted } from "./prose.ts";

export function citedPlace({ path, start, end, event }: CheckedCitation): string {
  if (path === null) return `event ${event}`;
  return `${oneLine(quotePath(path))}:${start}${end === start ? "" : `-${end}`}`;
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
