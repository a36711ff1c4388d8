/** Works out which tests an edit to test files concerns, so that only those need to run again. */
import { diffLines } from "diff";
import { type FileChange, isCode, type SourceFile } from "../source/files.ts";
import { findTest } from "../source/find-test.ts";
import { ancestorsOf, covers, parentPath } from "../store/tree.ts";
import { isLoadedByRunner } from "./test-files.ts";
import type { Test } from "./test-run.ts";

const MOST_EDITS = 3000;
/** A blank line, or a comment. */
const INERT = /^\s*($|\/\/|#(?![[!a-z])|\/\*|\*)/;
const ATTRIBUTE = /^\s*(@|#\[)/;

export interface TestEdits {
  /** The ids of the old tests whose own lines were edited. */
  readonly edited: ReadonlySet<string>;
  /** Those, and every other test that rests on something which was edited. */
  readonly concerned: ReadonlySet<string>;
  /** Whether any test at all may be concerned, including those that no runner reports. */
  readonly concernsAll: boolean;
}

/** The numbers of the lines that were removed from the old text, and added to the new. */
function changedLines({ before = "", after = "" }: FileChange): { removed: number[]; added: number[] } | undefined {
  const parts = diffLines(before, after, { stripTrailingCr: true, maxEditLength: MOST_EDITS });
  const lines = { removed: [] as number[], added: [] as number[] };
  let [old, present] = [1, 1];
  for (const { added, removed, value, count } of parts ?? []) {
    if (added || removed) {
      value.split("\n").slice(0, count).forEach((text, offset) => {
        if (!INERT.test(text)) (added ? lines.added : lines.removed).push((added ? present : old) + offset);
      });
    }
    if (!added) old += count;
    if (!removed) present += count;
  }
  return parts && lines;
}

/** The lines that these titles' definitions hold, and the titles that hold any. */
async function locate(
  file: SourceFile,
  titles: readonly { id?: string; title: readonly string[] }[],
  changed: readonly number[],
): Promise<{ ids: string[]; isAllWithin: boolean }> {
  const texts = file.text.split("\n");
  const [wanted, within] = [new Set(changed), new Set<number>()];
  const ids: string[] = [];
  for (const { id, title } of changed.length > 0 ? titles : []) {
    const found = await findTest(file, title);
    if (!found) continue;
    let first = found.line;
    while (ATTRIBUTE.test(texts[first - 2] ?? "")) first--;
    let isEdited = false;
    for (let line = first; line <= found.lastLine; line++) {
      if (wanted.has(line)) isEdited = Boolean(within.add(line));
    }
    if (isEdited && id !== undefined) ids.push(id);
  }
  return { ids, isAllWithin: within.size === wanted.size };
}

/** The classes and `describe` blocks that hold only new tests. */
function newGroups(before: readonly Test[], now: readonly Test[]): { title: readonly string[] }[] {
  const groupsOf = (tests: readonly Test[]): Map<string, readonly string[]> =>
    new Map(
      tests.flatMap(({ title }) => title.slice(1).map((_, depth) => title.slice(0, depth + 1))).map((
        group,
      ) => [group.join("\0"), group]),
    );
  const old = groupsOf(before);
  return [...groupsOf(now)].filter(([key]) => !old.has(key)).map(([, title]) => ({ title }));
}

/** The tests of one file that were edited, and whether nothing else in it was. */
async function editsIn(
  change: FileChange,
  before: readonly Test[],
  now: readonly Test[],
): Promise<{ ids: string[]; isAllWithin: boolean }> {
  const lines = changedLines(change);
  if (!lines || change.before === undefined || change.after === undefined) return { ids: [], isAllWithin: false };
  const removed = await locate({ path: change.path, text: change.before }, before, lines.removed);
  const added = await locate(
    { path: change.path, text: change.after },
    [...now, ...newGroups(before, now)],
    lines.added,
  );
  return { ids: [...removed.ids, ...added.ids], isAllWithin: removed.isAllWithin && added.isAllWithin };
}

function placeOf({ file, unit }: Test): string {
  return file ?? unit;
}

/** Data serves the tests of the nearest folder that has any, and so does Go's test code. */
function testsNear(path: string, tests: readonly Test[]): Test[] {
  const folders = [...ancestorsOf(path), ""];
  const nearest = folders.find((folder) => tests.some((test) => covers(folder, placeOf(test))));
  return tests.filter((test) => covers(nearest ?? "", placeOf(test)));
}

/** The tests whose runner gives no file, and which this one may define. */
function testsOfUnknownFile(path: string, tests: readonly Test[]): Test[] {
  return tests.filter(({ file, runner, unit }) =>
    file === undefined &&
    (runner === "go"
      ? path.endsWith(".go") && unit.replace(/^\.$/, "") === parentPath(path)
      : runner === "cargo" && path.endsWith(".rs"))
  );
}

export async function testEditsOf(
  changes: readonly FileChange[],
  before: readonly Test[],
  now: readonly Test[],
): Promise<TestEdits> {
  const [oldByFile, newByFile] = [before, now].map((tests) => Map.groupBy(tests, ({ file }) => file));
  const oldIds = new Set(before.map(({ id }) => id));
  const [edited, concerned] = [new Set<string>(), new Set<string>()];
  const concern = (tests: readonly Test[]): void => tests.forEach(({ id }) => concerned.add(id));
  let concernsAll = false;

  for (const change of changes) {
    const { path } = change;
    if (change.before === undefined && change.after !== undefined) {
      concernsAll ||= isLoadedByRunner(path);
      continue;
    }
    const old = [...oldByFile.get(path) ?? [], ...testsOfUnknownFile(path, before)];
    const present = [...newByFile.get(path) ?? [], ...testsOfUnknownFile(path, now)];
    const isPackageWide = path.endsWith(".go") || !isCode(path);
    const { ids, isAllWithin } = await editsIn(change, old, present);
    for (const id of ids.filter((id) => oldIds.has(id))) [edited, concerned].forEach((set) => set.add(id));
    if (isAllWithin && isCode(path)) continue;
    if (isPackageWide) concern(testsNear(path, before));
    else if (old.length > 0) concern(old);
    else concernsAll ||= !path.endsWith(".rs") || Boolean(change.before);
  }
  return { edited, concerned, concernsAll };
}
