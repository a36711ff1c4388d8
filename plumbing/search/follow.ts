import { type ObjectId, sha256, type TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import { childPath, type Entry, nameOf, parentPath, type TreeSource } from "../store/tree.ts";
import type { IsKnown } from "../watch/present.ts";
import { documentsIn, fingerprintOf, journaledFingerprint, type VersionCounts } from "./events.ts";
import type { IndexFile } from "./index-file.ts";
import { type PresentFiles, presentFiles } from "./present-files.ts";
import { reportsBetween } from "./reports.ts";
import { SourceEditor } from "./sources.ts";
import { journalVersions, NO_VERSIONS, versionsSinceJournal } from "./versions.ts";

/** Goes down only where a folder's tree is not the one that the index has. */
function followFolder(index: IndexFile, editor: SourceEditor, trees: TreeSource, path: string, tree?: TreeId): void {
  const entries: [string, Entry][] = tree ? [...trees(tree)] : [];
  const idsOf = <Id extends ObjectId>(wanted: Entry["kind"]): Map<string, Id> =>
    new Map(entries.filter(([, { kind }]) => kind === wanted).map(([name, { id }]) => [name, id as Id]));
  editor.setAll("file", path, idsOf("file"));

  const rows = index.all<{ name: string; tree: TreeId }>("SELECT name, tree FROM folders WHERE parent = ?", path);
  const [held, wanted] = [new Map(rows.map((row) => [row.name, row.tree])), idsOf<TreeId>("folder")];
  for (const name of new Set([...held.keys(), ...wanted.keys()])) {
    const subtree = wanted.get(name);
    if (held.get(name) === subtree) continue;
    if (subtree) index.run("INSERT OR REPLACE INTO folders VALUES (?, ?, ?)", path, name, subtree);
    else index.run("DELETE FROM folders WHERE parent = ? AND name = ?", path, name);
    followFolder(index, editor, trees, childPath(path, name), subtree);
  }
}

function followFiles(
  store: Store,
  index: IndexFile,
  editor: SourceEditor,
  { tree, trees }: PresentFiles,
): VersionCounts {
  const [present, indexed, journaled] = [fingerprintOf(tree), index.mark("files"), journaledFingerprint(store)];
  if (indexed !== present) {
    followFolder(index, editor, trees, "", tree);
    index.setMark("files", present);
  }
  if (journaled === present) return NO_VERSIONS;
  const versions = indexed === journaled ? editor.versions : versionsSinceJournal(store, trees, tree);
  return journalVersions(store, tree, versions);
}

/** A document that `forget` erased is no longer found. */
function followDocuments(store: Store, editor: SourceEditor): void {
  const kept = documentsIn(store).filter(({ object }) => !store.objects.isForgotten(object));
  editor.setAll("document", "", new Map(kept.map(({ path, object }) => [path, object])));
}

function followReports(store: Store, index: IndexFile, editor: SourceEditor): void {
  const hashAt = (seq: number): string | undefined =>
    store.db.get<{ hash: string }>("SELECT hash FROM events WHERE seq = ?", seq)?.hash;
  const { last } = store.db.get<{ last: number }>("SELECT coalesce(max(seq), 0) AS last FROM events")!;
  const [seq, hash] = index.mark("journal")?.split(" ") ?? [];
  const seen = hash && hashAt(Number(seq)) === hash ? Number(seq) : 0;
  if (seen === last) return;

  // The store may have been replaced by a backup, or by a new one.
  if (seen === 0) editor.setAll("report", "", new Map());
  for (const { ref, event, bytes } of reportsBetween(store, seen, last)) {
    const key = { kind: "report", folder: "", name: ref } as const;
    editor.remove(key);
    if (bytes.length > 0) editor.add({ ...key, hash: sha256(bytes), event });
  }
  index.setMark("journal", `${last} ${hashAt(last)}`);
}

/** No tree is stored for a search, so without this a watcher would be asked for every folder each time. */
function foldersKnown(store: Store, index: IndexFile): IsKnown | undefined {
  const indexed = index.mark("files");
  if (indexed !== journaledFingerprint(store)) return undefined;
  return (path, tree) => {
    if (path === "") return fingerprintOf(tree) === indexed;
    const held = index.value("SELECT tree FROM folders WHERE parent = ? AND name = ?", parentPath(path), nameOf(path));
    return tree === held;
  };
}

/** Makes the index's sources the present ones, and journals the versions of files that the journal does not have. */
export async function followSources(store: Store, index: IndexFile): Promise<VersionCounts> {
  const files = await presentFiles(store, foldersKnown(store, index));
  return index.write(() => {
    const editor = new SourceEditor(index);
    const counts = followFiles(store, index, editor, files);
    followDocuments(store, editor);
    followReports(store, index, editor);
    editor.dropUnusedContents();
    return counts;
  });
}
