import { encode } from "../cli/text.ts";
import { eventOf, type EventRow } from "../journal/read.ts";
import type { Store } from "../store/store.ts";

/** What makes an event searchable, whichever workflow wrote it. Lessons are fields of Reports. */
interface Reported {
  readonly ref: string;
  readonly report: Readonly<Record<string, string>>;
}

const REPORTED = "type LIKE '%.closed' AND class = 'claim' AND stream <> 'notes' AND data ->> 'report' IS NOT NULL";

export interface ReportText {
  readonly ref: string;
  readonly event: number;
  readonly bytes: Uint8Array;
}

function textOf(row: EventRow): ReportText {
  const { ref, report } = eventOf(row).data as Reported;
  const lines = Object.entries(report).map(([field, value]) => `${field}: ${value}\n`);
  return { ref, event: row.seq, bytes: encode(lines.join("")) };
}

/** The Reports among the events after `after`, up to and including `last`. */
export function reportsBetween(store: Store, after: number, last: number): ReportText[] {
  const sql = `SELECT * FROM events WHERE seq > ? AND seq <= ? AND ${REPORTED} ORDER BY seq`;
  return store.db.all<EventRow>(sql, after, last).map(textOf);
}

export function reportAt(store: Store, event: number): ReportText | undefined {
  return reportsBetween(store, event - 1, event).at(0);
}
