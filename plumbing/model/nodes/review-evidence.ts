import * as v from "valibot";
import type { Node } from "./node.ts";
import { NODE_INPUT_FIELDS } from "./prompt.ts";

const Input = v.strictObject({ ...NODE_INPUT_FIELDS, question: v.string() });

/** The reason comes first, so that the verdict follows from it and not the other way round. */
export const Review = v.object({ reason: v.string(), verdict: v.picklist(["permit", "reject"]) });

export type Review = v.InferOutput<typeof Review>;

const ROLE = `Your role: judge whether this turn's facts are enough to answer the question. Do not answer it.
Reject only if essential evidence is absent and can be got by reading or searching the project. Otherwise permit.
Give the reason in one sentence.`;

export const REVIEW_EVIDENCE: Node<v.InferOutput<typeof Input>, Review> = {
  name: "review-evidence",
  input: Input,
  instructions: ({ question }) => ({ seesClaims: false, role: ROLE, subject: `Question: ${question}` }),
  reply: () => Review,
};
