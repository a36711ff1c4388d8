import { inspect } from "../journal/projection.ts";
import type { State } from "../journal/state.ts";
import type { EventOf, Stream } from "../journal/stream.ts";
import type { ObjectId, TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";

export interface Document {
  /** Where it was when it was added. */
  readonly path: string;
  readonly object: ObjectId;
}

export interface VersionCounts {
  readonly added: number;
  readonly updated: number;
  readonly removed: number;
}

export interface Indexed extends VersionCounts {
  /** Named and not stored: searching keeps no copy of the project's files. */
  readonly tree: TreeId;
  /** Lists the versions, as `LETTER ID<tab>PATH<nul>`. */
  readonly versions: ObjectId;
}

export type KnowledgeEvent = EventOf<{
  "files.indexed": Indexed;
  "document.added": Document;
  "document.updated": Document;
  "document.removed": Document;
}>;

export const KNOWLEDGE: Stream<KnowledgeEvent> = {
  name: "knowledge",
  version: 1,
  classes: {
    "files.indexed": "fact",
    "document.added": "fact",
    "document.updated": "fact",
    "document.removed": "fact",
  },
  reduce(state: State, { type, data }: KnowledgeEvent): void {
    if (type === "files.indexed") return state.set("tree", data.tree);
    const others = (state.get<Document[]>("documents") ?? []).filter(({ path }) => path !== data.path);
    state.set("documents", type === "document.removed" ? others : [...others, data]);
  },
};

export function journaledTree(store: Store): TreeId | undefined {
  return inspect(store, KNOWLEDGE, (state) => state.get<TreeId>("tree"));
}

export function documentsIn(store: Store | undefined): Document[] {
  return inspect(store, KNOWLEDGE, (state) => state.get<Document[]>("documents") ?? []);
}
