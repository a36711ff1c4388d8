import type { EventOf, Stream } from "../../../plumbing/journal/stream.ts";
import type { Provider, Tokens } from "../../../plumbing/model/provider.ts";
import type { ObjectId } from "../../../plumbing/store/id.ts";

export type NodeName = "gather" | "review-evidence" | "answer" | "review-answer";

/** Text that may quote the project's files is an object, since `forget` can erase an object and not an event. */
export interface Attached {
  readonly text: ObjectId;
  /** The files that it may quote. */
  readonly quotes: readonly string[];
}

export interface EventData {
  "question.asked": { question: string };
  "turn.started": Pick<Provider, "kind" | "model" | "destination"> & { thorough: boolean };
  "view.anchored": { anchor: number; contextTokens: number };
  "model.called": { node: NodeName; tokens: Tokens; accepted: boolean; leftOut: readonly number[] };
  /** The raw prompt and response. */
  "model.exchanged": Attached & { node: NodeName };
  "gather.replied": Attached;
  "tool.called": { by: "code" | "model"; ok: boolean; summary: string };
  /** The raw result. */
  "tool.returned": Attached;
  "text.retained": Attached & { call: number };
  "claims.retained": Attached & { call: number };
  "evidence.reviewed": Attached;
  "answer.drafted": Attached;
  "citations.checked": { draft: number; valid: readonly boolean[] };
  "answer.reviewed": Attached;
  "route.applied": { from: NodeName; to: NodeName | "delivery"; by: "code" | "model"; why: string };
  /** The `Answer` of `plumbing/model/checked-answer.ts`, in JSON. */
  "answer.worded": Attached;
  "answer.delivered": { draft: number; reviewed: boolean; modelCalls: number; tokens: Tokens };
  "turn.failed": { code: string };
}

export type TurnEvent = EventOf<EventData>;

/** Each turn is a stream of its own, named `ask/N`. Whatever holds a model's or a person's words is a claim. */
export const TURNS: Stream<TurnEvent> = {
  name: "ask/",
  version: 1,
  classes: {
    "question.asked": "claim",
    "turn.started": "fact",
    "view.anchored": "fact",
    "model.called": "fact",
    "model.exchanged": "claim",
    "gather.replied": "claim",
    "tool.called": "fact",
    "tool.returned": "fact",
    "text.retained": "fact",
    "claims.retained": "claim",
    "evidence.reviewed": "claim",
    "answer.drafted": "claim",
    "citations.checked": "fact",
    "answer.reviewed": "claim",
    "route.applied": "fact",
    "answer.worded": "claim",
    "answer.delivered": "fact",
    "turn.failed": "fact",
  },
  reduce: () => {},
};
