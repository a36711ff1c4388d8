import * as v from "valibot";
import { Draft, renderDraft } from "./answer.ts";
import type { Node } from "./node.ts";
import { Integer, NODE_INPUT_FIELDS } from "./prompt.ts";
import { Review } from "./review-evidence.ts";

/** There is no question here: a reviewer who knew what was hoped for would read the facts in that light. */
const Input = v.strictObject({
  ...NODE_INPUT_FIELDS,
  draft: Draft,
  /** The records that the draft cites, which are the last to be left out. */
  cited: v.optional(v.array(Integer), []),
});

export interface AnswerReview extends Review {
  readonly statementsAtFault?: readonly number[];
  readonly missingEvidence?: boolean;
}

const ROLE =
  `Your role: judge whether the facts support each statement of the draft. Code has checked the quotes, not what they mean.
A quoted claim shows only that someone said it. Give the reason in one sentence.
Reject if a statement says more than the facts show, and name it. Otherwise permit.
Also reject, with missingEvidence, if the draft leaves open what reading more of the project would settle.`;

export const REVIEW_ANSWER: Node<v.InferOutput<typeof Input>, AnswerReview> = {
  name: "review-answer",
  input: Input,
  instructions: ({ draft, cited }) => ({
    seesClaims: false,
    needed: cited,
    role: ROLE,
    subject: `DRAFT\n${renderDraft(draft)}`,
  }),
  reply({ draft }) {
    const numbers = draft.statements.map((_, index) => index + 1);
    return v.object({
      ...Review.entries,
      statementsAtFault: v.optional(v.pipe(v.array(v.picklist(numbers)), v.maxLength(numbers.length))),
      missingEvidence: v.optional(v.boolean()),
    });
  },
};
