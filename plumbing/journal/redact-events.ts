import { canonicalJson } from "../store/digest.ts";
import type { Store } from "../store/store.ts";
import { rebuildProjection, streamsIn } from "./projection.ts";
import { hashOf } from "./read.ts";
import type { JournalEvent, Stream } from "./stream.ts";

/*
 * A redacted event keeps its hash, so the chain and whatever names a head stay valid. What vouches for its new data is the
 * hash that it would have now, listed by an `objects.forgotten` event earlier in the same transaction.
 */

export function redactedHashOf(event: JournalEvent): string {
  return hashOf({ ...event, objects: JSON.stringify(event.objects), data: canonicalJson(event.data) });
}

/** Puts each event's data in place of the stored one's, and makes again the cached state that may repeat it. */
export function redactEvents(store: Store, events: readonly JournalEvent[], streams: readonly Stream[]): void {
  for (const { seq, data } of events) {
    store.db.run("UPDATE events SET data = ? WHERE seq = ?", canonicalJson(data), seq);
  }
  const touched = new Set(events.map(({ stream }) => stream));
  for (const stream of streams.flatMap((each) => streamsIn(store, each))) {
    if (touched.has(stream.name)) rebuildProjection(store, stream);
  }
}
