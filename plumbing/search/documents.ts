import { basename, resolve } from "node:path";
import { openInput, readText } from "../cli/input.ts";
import { didYouMean } from "../cli/nearest.ts";
import { encode, quotePath } from "../cli/text.ts";
import { append } from "../journal/append.ts";
import { isWithin, pathFrom, realOrGiven } from "../store/files.ts";
import { putBytes, writeObjects } from "../store/object-writer.ts";
import type { Store } from "../store/store.ts";
import { entryAt } from "../store/tree.ts";
import { shieldFromGit } from "../worktree/git-shield.ts";
import { holdsSecret, isSecretName } from "../worktree/left-alone.ts";
import { type Document, documentsIn, KNOWLEDGE } from "./events.ts";
import { presentFiles } from "./present-files.ts";
import { refuse } from "./refusals.ts";
import { isText, LARGEST_TEXT } from "./sections.ts";

export interface DocumentChange extends Document {
  readonly change: "added" | "updated" | "unchanged" | "removed";
}

function readDocument(path: string, typed: string): Uint8Array {
  using file = openInput(path);
  const bytes = encode(readText(file, LARGEST_TEXT));
  if ([basename(path), basename(typed)].some((name) => isSecretName(name) || holdsSecret(name, bytes))) {
    throw refuse(
      "bad-document",
      `${quotePath(typed)} is a secret, and gil stores none.`,
      "Add the other files without it.",
    );
  }
  if (isText(bytes)) return bytes;
  throw refuse("bad-document", `${quotePath(typed)} is not text.`, "Convert it to UTF-8 text, and add that.");
}

/** A stored copy of a project's file would go on being found after the file had changed. */
async function requireNotSearched(store: Store, paths: readonly string[]): Promise<void> {
  const inside = paths.filter((path) => isWithin(store.root, path)).map((path) => pathFrom(store.root, path));
  if (inside.length === 0) return;
  const { trees, tree } = await presentFiles(store);
  const searched = inside.find((path) => entryAt(trees, tree, path)?.kind === "file");
  if (searched === undefined) return;
  throw refuse(
    "bad-document",
    `${quotePath(searched)} is one of the project's files, which are searched as they are.`,
    "Search it with: gil search WORDS",
  );
}

function locate(store: Store, typed: string): string {
  return realOrGiven(resolve(store.place.folder, typed));
}

/** Stores copies of outside files, all or none, to be searched from now on. Adding one again updates it. */
export async function addDocuments(store: Store, typedPaths: readonly string[]): Promise<DocumentChange[]> {
  const typedByPath = new Map(typedPaths.map((typed) => [locate(store, typed), typed]));
  await requireNotSearched(store, [...typedByPath.keys()]);
  if (store.isAtHome) shieldFromGit(store);
  const documents = writeObjects(
    store.db,
    (writer) =>
      Array.from(typedByPath, ([path, typed]) => ({ path, object: putBytes(writer, readDocument(path, typed)) })),
  );
  const erased = documents.find(({ object }) => store.objects.isForgotten(object));
  if (erased) {
    throw refuse(
      "bad-document",
      `The bytes of ${quotePath(erased.path)} were erased by gil forget, and are not stored again.`,
      "Take the secret out of the file, then add it.",
    );
  }

  return store.db.write(() => {
    const held = new Map(documentsIn(store).map(({ path, object }) => [path, object]));
    const changes = documents.map(({ path, object }): DocumentChange => {
      if (held.get(path) === object) return { path, object, change: "unchanged" };
      return { path, object, change: held.has(path) ? "updated" : "added" };
    });
    return journal(store, changes);
  });
}

export function removeDocuments(store: Store, typedPaths: readonly string[]): DocumentChange[] {
  return store.db.write(() => {
    const held = new Map(documentsIn(store).map((document) => [document.path, document]));
    const documents = typedPaths.map((typed) => {
      const document = held.get(resolve(store.place.folder, typed)) ?? held.get(locate(store, typed));
      if (document) return document;
      const advice = didYouMean(locate(store, typed), [...held.keys()]);
      throw refuse(
        "no-document",
        `${quotePath(typed)} was not added.${advice}`,
        "See those that were: gil search --list",
      );
    });
    return journal(store, Array.from(new Set(documents), (document) => ({ ...document, change: "removed" })));
  });
}

function journal(store: Store, changes: DocumentChange[]): DocumentChange[] {
  const events = changes.flatMap(({ change, ...data }) => {
    if (change === "unchanged") return [];
    return { type: `document.${change}` as const, data, objects: change === "removed" ? [] : [data.object] };
  });
  append(store, KNOWLEDGE, events);
  return changes;
}
