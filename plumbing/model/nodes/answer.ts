import * as v from "valibot";
import type { Node } from "./node.ts";
import { SCENE, Whole } from "./scene.ts";

const MOST_STATEMENTS = 12;
const MOST_CITATIONS = 6;
const TOKENS_A_STATEMENT = 160;

const Citation = v.union([
  v.object({ path: v.string(), start: Whole, end: Whole, quote: v.string() }),
  v.object({ event: Whole, quote: v.string() }),
], "Expected path, start, end and quote, or event and quote");

const Sentence = v.pipe(v.string(), v.nonEmpty("Expected a sentence"));

function draftOf(statements: number, citations: number): v.GenericSchema<unknown, Draft> {
  const Statement = v.object({ text: Sentence, citations: v.pipe(v.array(Citation), v.maxLength(citations)) });
  return v.object({ statements: v.pipe(v.array(Statement), v.minLength(1), v.maxLength(statements)) });
}

export const Draft = draftOf(MOST_STATEMENTS, MOST_CITATIONS);

export type Citation = v.InferOutput<typeof Citation>;

export interface Draft {
  readonly statements: readonly { readonly text: string; readonly citations: readonly Citation[] }[];
}

const Input = v.strictObject({ ...SCENE, question: v.string() });

const ROLE = `Your role: answer the question in its language, in as few short statements as it takes.
Cite this turn's records for each: a file's path and line numbers, or an event's number, with an exact quote.
If they do not show the answer, say so. If a draft was rejected, correct it.`;

export const ANSWER: Node<v.InferOutput<typeof Input>, Draft> = {
  name: "answer",
  input: Input,
  brief: ({ question }) => ({ seesClaims: true, role: ROLE, subject: `Question: ${question}` }),
  /** The schema allows no more than the reply has room for. */
  reply(_input, replyTokens) {
    const fitting = Math.max(1, Math.floor(replyTokens / TOKENS_A_STATEMENT));
    return draftOf(Math.min(fitting, MOST_STATEMENTS), Math.min(fitting, MOST_CITATIONS));
  },
};

export function placeOf(citation: Citation): string {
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
