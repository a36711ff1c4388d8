/** Reads a turn's events, and turns them into the records that a prompt shows. */
import { decode } from "../../../plumbing/base/text.ts";
import { streamsIn } from "../../../plumbing/journal/projection.ts";
import { readEvents } from "../../../plumbing/journal/read.ts";
import type { JournalEvent, NewEvent } from "../../../plumbing/journal/stream.ts";
import { renderRecord, type ViewRecord } from "../../../plumbing/model/nodes/prompt.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { oneLine } from "../../view/prose.ts";
import { type Attached, type TurnEvent, TURNS } from "./events.ts";
import type { QuotingText } from "./quoted-files.ts";

export function turnCount(store: Store): number {
  return streamsIn(store, TURNS).length;
}

export function eventsOfTurn(store: Store, number: number): (JournalEvent & TurnEvent)[] {
  return [...readEvents(store, { stream: TURNS.name + number })] as (JournalEvent & TurnEvent)[];
}

/** Undefined once `forget` has erased it. */
export function attachedText(store: Store, { text }: Attached): string | undefined {
  return store.objects.isForgotten(text) ? undefined : decode(store.objects.read(text));
}

type TextSource = (attached: Attached) => string | undefined;

/** Undefined for the events that no model is shown. */
function visibleText({ type, data }: TurnEvent, textOf: TextSource): string | undefined {
  switch (type) {
    case "question.asked":
      return oneLine(data.question);
    case "tool.called":
      return data.summary;
    case "gather.replied":
    case "text.retained":
    case "claims.retained":
    case "evidence.reviewed":
    case "answer.drafted":
    case "answer.reviewed":
      return textOf(data);
    case "citations.checked":
      return `${data.valid.filter(Boolean).length} of ${data.valid.length} in #${data.draft} match`;
    case "answer.delivered":
      return `#${data.draft}, ${data.reviewed ? "permitted" : "not permitted"}`;
  }
}

export function recordOf(event: JournalEvent, textOf: TextSource): ViewRecord | undefined {
  const text = visibleText(event as NewEvent as TurnEvent, textOf);
  return text === undefined ? undefined : { seq: event.seq, type: event.type, class: event.class, text };
}

/** The newest whole records of the turns before this one that fit in `room` characters. */
export function earlierRecords(store: Store, turn: number, room: number): (ViewRecord & QuotingText)[] {
  const earlier: (ViewRecord & QuotingText)[] = [];
  for (let number = turn - 1, free = room; number > 0; number--) {
    for (const event of eventsOfTurn(store, number).reverse()) {
      const record = recordOf(event, (attached) => attachedText(store, attached));
      if (!record) continue;
      if ((free -= renderRecord(record).length) < 0) return earlier;
      earlier.unshift({ ...record, quotes: (event.data as Partial<Attached>).quotes ?? [] });
    }
  }
  return earlier;
}

export function questionOf(events: readonly TurnEvent[]): string | undefined {
  return events.find((event) => event.type === "question.asked")?.data.question;
}
