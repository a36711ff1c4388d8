import type { Answer } from "../../../plumbing/model/checked-answer.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { TURNS } from "./events.ts";
import { attachedText, eventsOfTurn, questionOf, turnCount } from "./turn-records.ts";

export interface PastTurn {
  readonly turn: string;
  readonly at: string;
  readonly question: string;
  /** An `unfinished` turn is still going, or was interrupted. A `forgotten` answer may have quoted an erased file. */
  readonly outcome: "answered" | "failed" | "unfinished" | "forgotten";
  readonly answer: Answer | null;
  /** The code of the refusal that ended it. */
  readonly failure: string | null;
}

function pastTurn(store: Store, number: number): PastTurn {
  const events = eventsOfTurn(store, number);
  const common = { turn: TURNS.name + number, at: events[0].at, question: questionOf(events)!, answer: null };
  const failure = events.find((event) => event.type === "turn.failed")?.data.code ?? null;
  const worded = events.find((event) => event.type === "answer.worded");
  if (!worded || failure) return { ...common, outcome: failure ? "failed" : "unfinished", failure };
  const text = attachedText(store, worded.data);
  return { ...common, outcome: text ? "answered" : "forgotten", answer: text ? JSON.parse(text) : null, failure };
}

/** The newest turns first, and how many there are in all. */
export function pastTurns(store: Store, limit: number = 50): { turns: PastTurn[]; total: number } {
  return store.db.read(() => {
    const total = turnCount(store);
    return { turns: Array.from({ length: Math.min(limit, total) }, (_, back) => pastTurn(store, total - back)), total };
  });
}
