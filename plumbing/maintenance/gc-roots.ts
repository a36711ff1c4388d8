import type { JournalEvent } from "../journal/stream.ts";
import type { ObjectId } from "../store/id.ts";
import type { Store } from "../store/store.ts";

const ANY_ID = /\b[0-9a-f]{64}\b/g;

/** What an event lists, and any stored object that it merely mentions, as a note may. */
export function objectsOf(store: Store, { objects, data }: JournalEvent): ObjectId[] {
  const mentioned = new Set(JSON.stringify(data).match(ANY_ID) as ObjectId[] | null);
  return [...objects, ...mentioned.values().filter((id) => store.objects.sizeOf(id) !== undefined)];
}
