import * as knowledge from "../../../plumbing/search/documents.ts";
import type { DocumentChange } from "../../../plumbing/search/documents.ts";
import { type Document, documentsIn } from "../../../plumbing/search/events.ts";
import { type Hit, prepareSearch, type SearchOptions, type SearchResult } from "../../../plumbing/search/search.ts";
import { ensureStore, findStore } from "../../../plumbing/store/store.ts";
import { inFolder } from "./in-folder.ts";

export type { Document, DocumentChange, Hit, SearchOptions, SearchResult };

export function search(folder: string, words: string, options?: SearchOptions): Promise<SearchResult> {
  return inFolder(folder, async (place) => {
    const answer = prepareSearch(words, options);
    using store = ensureStore(place);
    return await answer(store);
  });
}

/** Relative paths start at `folder`. */
export function addDocuments(folder: string, paths: readonly string[]): Promise<{ documents: DocumentChange[] }> {
  return inFolder(folder, async (place) => ({ documents: await knowledge.addDocuments(place, paths) }));
}

export function removeDocuments(folder: string, paths: readonly string[]): Promise<{ documents: DocumentChange[] }> {
  return inFolder(folder, (place) => ({ documents: knowledge.removeDocuments(place, paths) }));
}

export function listDocuments(folder: string): Promise<{ documents: Document[] }> {
  return inFolder(folder, (place) => {
    using store = findStore(place);
    return { documents: documentsIn(store) };
  });
}
