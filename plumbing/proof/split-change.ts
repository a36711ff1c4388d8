/** Splits a change into its code and its tests, and stores the two trees that have one without the other. */
import { encode } from "../base/text.ts";
import { type FileChange, isCode, languageOf } from "../source/files.ts";
import { splitRustTests } from "../source/rust-tests.ts";
import { isSameCode } from "../source/tokens.ts";
import type { TreeId } from "../store/id.ts";
import { putBytes, writeObjects } from "../store/object-writer.ts";
import type { Store } from "../store/store.ts";
import { diffTrees } from "../store/tree-diff.ts";
import { type Edit, editTree } from "../store/tree-edit.ts";
import { filesOf, type TreeFiles } from "../store/tree-files.ts";
import { isSameContent, type Leaf, leafOf, storedTrees } from "../store/tree.ts";
import type { SettingsChange } from "../suite/settings/changed-settings.ts";
import type { ChangeFacts } from "./observations.ts";

const FILE_MODE = 0o644;

export interface ChangedFile {
  readonly path: string;
  readonly before?: Leaf;
  readonly after?: Leaf;
}

export interface Sides {
  readonly base: TreeId;
  readonly tree: TreeId;
  readonly before: TreeFiles;
  readonly after: TreeFiles;
  readonly changed: readonly ChangedFile[];
}

export interface SplitChange {
  readonly facts: Omit<ChangeFacts, "manifests">;
  /** The old code with the new tests and settings. */
  readonly oldCode: TreeId;
  /** The new code with the old tests and settings. */
  readonly oldTests: TreeId;
  readonly source: readonly FileChange[];
  /** Of a file that holds both, this has only the tests. */
  readonly tests: readonly FileChange[];
}

function changedFiles(store: Store, base: TreeId, tree: TreeId): ChangedFile[] {
  return diffTrees(storedTrees(store.objects), base, tree)
    .map(({ path, before, after }) => ({ path, before: leafOf(before), after: leafOf(after) }))
    .filter(({ before, after }) => !isSameContent(before, after));
}

export function sidesOf(store: Store, base: TreeId, tree: TreeId): Sides {
  const [before, after] = [base, tree].map((each) => filesOf(store.objects, each));
  return { base, tree, before, after, changed: changedFiles(store, base, tree) };
}

export function storeText(store: Store, text: string | undefined, like: Leaf | undefined): Leaf | undefined {
  if (text === undefined) return undefined;
  const id = writeObjects(store.db, (writer) => putBytes(writer, encode(text)));
  return { kind: "file", mode: like?.kind === "file" ? like.mode : FILE_MODE, id };
}

/** A build list that is code names each C file, so taking a new one away would only break the build. */
function isListedByBuild(path: string): boolean {
  return languageOf({ path, text: "" }) === "cpp";
}

interface InlineTests {
  readonly source?: FileChange;
  readonly tests?: FileChange;
  readonly oldCode: string;
  readonly oldTests: string;
}

async function splitInline({ path, before = "", after = "" }: FileChange): Promise<InlineTests> {
  const [old, present] = [await splitRustTests(before), await splitRustTests(after)];
  const [oldTests, newTests] = [old.tests.join("\n\n"), present.tests.join("\n\n")];
  return {
    source: old.code.trim() === present.code.trim() ? undefined : { path, before, after },
    tests: oldTests === newTests ? undefined : { path, before: oldTests, after: newTests },
    oldCode: `${old.code}\n${newTests}\n`,
    oldTests: `${present.code}\n${oldTests}\n`,
  };
}

async function altersCode(source: readonly FileChange[]): Promise<boolean> {
  for (const change of source) if (!await isSameCode(change)) return true;
  return false;
}

/** `isFree` tells the tests that may change at will, whose old form is therefore not run. */
export async function splitChange(
  store: Store,
  sides: Sides,
  testFiles: ReadonlySet<string>,
  settings: readonly SettingsChange[],
  isFree: (path: string) => boolean,
): Promise<SplitChange> {
  const [oldCode, oldTests] = [new Map<string, Edit>(), new Map<string, Edit>()];
  const [source, tests]: FileChange[][] = [[], []];
  const [editedTests, addedTests]: string[][] = [[], []];
  const settingsAt = new Map(settings.map((each) => [each.path, each]));

  for (const { path, before, after } of sides.changed) {
    const change = { path, before: sides.before.text(path), after: sides.after.text(path) };
    const setting = settingsAt.get(path);
    if (setting) {
      const isWhole = setting.withNew === change.after;
      oldCode.set(path, isWhole ? after : storeText(store, setting.withNew, after));
      if (!isFree(path)) oldTests.set(path, isWhole ? before : storeText(store, setting.withOld, before));
      if (!isWhole) source.push({ ...change, before: setting.withNew });
    } else if (testFiles.has(path)) {
      oldCode.set(path, after);
      if (!isFree(path) && (before || (isCode(path) && !isListedByBuild(path)))) oldTests.set(path, before);
      tests.push(change);
      (before ? editedTests : addedTests).push(path);
    } else if (path.endsWith(".rs") && change.before !== undefined && change.after !== undefined) {
      const parts = await splitInline(change);
      if (parts.source) source.push(parts.source);
      if (!parts.tests) continue;
      oldCode.set(path, parts.source ? storeText(store, parts.oldCode, before) : after);
      if (!isFree(path)) oldTests.set(path, parts.source ? storeText(store, parts.oldTests, after) : before);
      tests.push(parts.tests);
      editedTests.push(path);
    } else source.push(change);
  }

  const sourcePaths = new Set(source.map(({ path }) => path));
  const facts = {
    editedTests,
    addedTests,
    settings: [...settingsAt.keys()],
    deleted: sides.changed.filter(({ after }) => !after).map(({ path }) => path),
    written: sides.changed.filter(({ path, after }) => after && sourcePaths.has(path)).map(({ path }) => path),
    altersCode: await altersCode(source),
  };
  const isAllUndone = source.length === 0 && !sides.changed.some(({ path }) => isFree(path));
  return {
    facts,
    oldCode: source.length === 0 ? sides.tree : editTree(store, sides.base, oldCode),
    oldTests: isAllUndone ? sides.base : editTree(store, sides.tree, oldTests),
    source,
    tests,
  };
}
