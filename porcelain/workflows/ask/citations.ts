import { posix } from "node:path";
import type { CheckedCitation } from "../../../plumbing/model/checked-answer.ts";
import type { Citation } from "../../../plumbing/model/nodes/answer.ts";
import { citedPlace } from "../../view/answer.ts";
import { isClaim, type Line, type Passage } from "./tool-results.ts";

const LONGEST_QUOTE = 4000;
const MARGINS = /^\s*\d+\| ?/gm;

/** A passage that this turn retained, and the record that holds it. */
export interface Retained extends Passage {
  readonly record: number;
  /** Set on a tool's summary. It repeats what a model asked for, so no part of it is a fact without the rest. */
  readonly isSummary?: boolean;
}

/** The text's own spelling of a quote. A model may change the spacing, or copy the margins that it was shown. */
function findQuote(text: string, quote: string): string | undefined {
  if (quote.length > LONGEST_QUOTE || quote.includes("\0")) return undefined;
  for (const words of [quote, quote.replace(MARGINS, "")].map((each) => each.match(/\S+/g))) {
    const match = words && new RegExp(words.map(RegExp.escape).join("\\s+")).exec(text);
    if (match) return match[0];
  }
}

/** No quote can run across the gap beside a piece of a line, since text has no NUL. */
function joined(lines: readonly Line[]): string {
  return lines.map(({ text, isPiece }) => (isPiece ? `\0${text}\0` : text)).join("\n");
}

/** Both a search and a read may have retained a line, and a search keeps only part of a long one. */
function linesByNumber(passages: readonly Passage[]): Map<number, Line> {
  const completeness = ({ text, isPiece }: Line): number => text.length + (isPiece ? 0 : 1);
  const lines = passages.flatMap((passage) => passage.lines).sort((a, b) => completeness(a) - completeness(b));
  return new Map(lines.map((line) => [line.number, line]));
}

/** The passages that a citation points into. */
export function sourcesOf(retained: readonly Retained[], citation: Citation): Retained[] {
  return retained.filter(({ source, record }) => {
    if ("path" in citation) return source.kind === "file" && source.path === posix.normalize(citation.path);
    return citation.event === (source.kind === "event" ? source.seq : record);
  });
}

type Finding = { readonly quote: string; readonly problem: null } | { readonly problem: string };

function findInFile(passages: readonly Passage[], { start, end, quote }: Extract<Citation, { path: string }>): Finding {
  if (passages.length === 0) return { problem: "no text of that file was retained in this turn" };
  const known = [...linesByNumber(passages).values()].sort((a, b) => a.number - b.number);
  const lines = known.filter(({ number }) => number >= start && number <= end);
  const isRetained = end >= start && lines.length === end - start + 1;
  const exact = isRetained ? findQuote(joined(lines), quote) : undefined;
  if (exact) return { quote: exact, problem: null };

  const elsewhere = known.find(({ text }) => findQuote(text, quote));
  const problem = isRetained
    ? "the quote is not in those lines"
    : "the text that was read for this question has no such lines";
  return { problem: elsewhere ? `${problem}; the quote is at line ${elsewhere.number}` : problem };
}

function findInEvent(passages: readonly Retained[], { quote }: Citation): Finding {
  if (passages.length === 0) return { problem: "that event was not read for this question" };
  for (const { lines, isSummary } of passages) {
    const exact = findQuote(joined(lines), quote);
    if (exact) return { quote: isSummary ? joined(lines) : exact, problem: null };
  }
  return { problem: "the quote is not in that event" };
}

/** A valid citation's quote is copied from the retained text. What it is said to mean is not looked at. */
export function checkCitation(retained: readonly Retained[], citation: Citation): CheckedCitation {
  const passages = sourcesOf(retained, citation);
  const finding = "path" in citation ? findInFile(passages, citation) : findInEvent(passages, citation);
  const valid = finding.problem === null;
  const place = "path" in citation
    ? { path: posix.normalize(citation.path), start: citation.start, end: citation.end, event: null }
    : { path: null, start: null, end: null, event: citation.event };
  const kind = valid && !passages.some(isClaim) ? "fact" : "claim";
  return { ...place, quote: citation.quote, ...finding, valid, class: kind };
}

/** Why a draft with these citations, given for each statement, is not fit to be reviewed. Each cause is given once. */
export function describeInvalidCitations(citations: readonly (readonly CheckedCitation[])[]): string | undefined {
  const all = citations.flatMap((own, index) => own.map((citation) => ({ ...citation, statement: index + 1 })));
  if (all.length === 0) return "No statement cites anything that was looked up.";
  const byProblem = Map.groupBy(all.filter(({ valid }) => !valid), ({ problem }) => problem);
  const sentences = Array.from(byProblem, ([problem, faulty]) => {
    const numbers = [...new Set(faulty.map(({ statement }) => statement))];
    const subject = numbers.length === 1 ? `Statement ${numbers[0]} cites` : `Statements ${numbers.join(", ")} cite`;
    return `${subject} ${[...new Set(faulty.map(citedPlace))].join(", ")}, but ${problem}.`;
  });
  return sentences.join(" ") || undefined;
}
