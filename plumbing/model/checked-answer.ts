/** An answer with its checked citations, in the form that is stored, so a change here is a change to what is recorded. */
import type { EventClass } from "../journal/stream.ts";
import type { Tokens } from "./provider.ts";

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
