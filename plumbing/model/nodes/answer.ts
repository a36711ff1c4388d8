import * as v from "valibot";
import type { Node } from "./node.ts";
import { Integer, NODE_INPUT_FIELDS } from "./prompt.ts";

const MOST_STATEMENTS = 12;
const MOST_CITATIONS = 6;
const TOKENS_A_STATEMENT = 160;

const MOST_PATHS_OFFERED = 40;
/** What needs an escape in JSON can break the server's grammar. */
const PLAIN_PATH = /^[^"\\\p{C}]+$/u;

export type Citation =
  | { readonly path: string; readonly start: number; readonly end: number; readonly quote: string }
  | { readonly event: number; readonly quote: string };

export interface Draft {
  readonly statements: readonly { readonly text: string; readonly citations: readonly Citation[] }[];
}

/** The schema allows no more than a reply of this many tokens has room for. */
function draftOf(replyTokens: number, path: v.GenericSchema<string> = v.string()): v.GenericSchema<unknown, Draft> {
  const fitting = Math.max(1, Math.floor(replyTokens / TOKENS_A_STATEMENT));
  const citation = v.union([
    v.object({ path, start: Integer, end: Integer, quote: v.string() }),
    v.object({ event: Integer, quote: v.string() }),
  ], "Expected path, start, end and quote, or event and quote");
  const statement = v.object({
    text: v.pipe(v.string(), v.nonEmpty("Expected a sentence")),
    citations: v.pipe(v.array(citation), v.maxLength(Math.min(fitting, MOST_CITATIONS))),
  });
  return v.object({
    statements: v.pipe(v.array(statement), v.minLength(1), v.maxLength(Math.min(fitting, MOST_STATEMENTS))),
  });
}

export const Draft = draftOf(Infinity);

const Input = v.strictObject({
  ...NODE_INPUT_FIELDS,
  question: v.string(),
  /** The files of which this turn retained text. */
  paths: v.optional(v.array(v.string()), []),
});

const ROLE = `Your role: answer the question in its language, in as few short statements as it takes.
Cite this turn's records for each: a file's path and line numbers, or an event's number, with an exact quote.
If they do not show the answer, say so, and cite the tool call that did not find it. If a draft was rejected, correct it.`;

export const ANSWER: Node<v.InferOutput<typeof Input>, Draft> = {
  name: "answer",
  input: Input,
  instructions: ({ question }) => ({ seesClaims: true, role: ROLE, subject: `Question: ${question}` }),
  reply: (_input, replyTokens) => draftOf(replyTokens),
  narrowSchema({ paths }, replyTokens) {
    const canOffer = paths.length > 0 && paths.length <= MOST_PATHS_OFFERED &&
      paths.every((path) => PLAIN_PATH.test(path));
    return canOffer ? draftOf(replyTokens, v.picklist(paths)) : undefined;
  },
};

function placeOf(citation: Citation): string {
  if ("event" in citation) return `event ${citation.event}`;
  const { path, start, end } = citation;
  return `${path}:${start}${end === start ? "" : `-${end}`}`;
}

/** Numbered, with a line for each statement and each citation, whatever their text holds. */
export function renderDraft({ statements }: Draft): string {
  return statements.flatMap(({ text, citations }, index) => [
    `${index + 1}. ${text}`,
    ...citations.map((citation) => `- cites ${placeOf(citation)}: ${citation.quote}`),
  ]).map((line) => line.replace(/\s+/g, " ")).join("\n");
}
