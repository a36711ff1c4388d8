/** Separates the change to a file's settings from the rest of its change, such as a new dependency. */
import { diffLines } from "diff";
import { applyEdits, findNodeAtLocation, modify, parseTree } from "jsonc-parser";
import { isTable, parseJsonc, valueAt } from "../../base/config-formats.ts";
import type { Setting, Text } from "./setting.ts";

const MOST_HUNKS = 100;
const MOST_EDITS = 5000;

export interface Grafts {
  /** In the new text, where the first change to the settings is. */
  readonly line?: number;
  /** The new text with the old settings put back. Undefined for no file. */
  readonly withOld: Text;
  /** The old text with the new settings. */
  readonly withNew: Text;
}

interface Hunk {
  old: string;
  present: string;
  readonly line: number;
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

function graftJson(old: string, present: string, locations: readonly (readonly string[])[]): Grafts | undefined {
  const documents = [old, present].map((text) => parseJsonc(text));
  const isReachable = (keys: readonly string[]): boolean =>
    documents.every((document) => {
      const parent = valueAt(document, ...keys.slice(0, -1));
      return document && (parent === undefined || isTable(parent));
    });
  if (!locations.every(isReachable)) return undefined;

  const withValuesOf = (donor: unknown, text: string): string =>
    locations.reduce(
      (result, keys) => applyEdits(result, modify(result, [...keys], valueAt(donor, ...keys), {})),
      text,
    );
  const offsets = locations.flatMap((keys) => findNodeAtLocation(parseTree(present)!, [...keys])?.offset ?? []);
  return {
    line: offsets.length > 0 ? lineAt(present, Math.min(...offsets)) : undefined,
    withOld: withValuesOf(documents[0], present),
    withNew: withValuesOf(documents[1], old),
  };
}

/** Both texts whole, as runs of lines that are the same in each or differ. */
function hunksOf(old: string, present: string): Hunk[] {
  const hunks: Hunk[] = [];
  let line = 1;
  let open: Hunk | undefined;
  for (
    const { added, removed, value, count }
      of diffLines(old, present, { maxEditLength: MOST_EDITS, stripTrailingCr: true }) ?? []
  ) {
    if (!added && !removed) {
      hunks.push({ old: value, present: value, line });
      open = undefined;
    } else {
      if (!open) hunks.push(open = { old: "", present: "", line });
      open[added ? "present" : "old"] += value;
    }
    if (!removed) line += count;
  }
  return hunks;
}

/** Takes each hunk of the change that leaves the settings as they were. The others are the change to the settings. */
async function graftLines(old: string, present: string, settings: readonly Setting[]): Promise<Grafts> {
  const areKept = async (from: string, to: string): Promise<boolean> =>
    (await Promise.all(settings.map((setting) => setting.isKept(from, to)))).every(Boolean);
  const hunks = hunksOf(old, present);
  const changed = hunks.filter((hunk) => hunk.old !== hunk.present);
  const textWith = (taken: readonly Hunk[]): string =>
    hunks.map((hunk) => (taken.includes(hunk) ? hunk.present : hunk.old)).join("");

  const harmless: Hunk[] = [];
  for (const hunk of changed.slice(0, MOST_HUNKS)) {
    if (await areKept(old, textWith([...harmless, hunk]))) harmless.push(hunk);
  }
  const others = changed.filter((hunk) => !harmless.includes(hunk));
  const line = others.at(0)?.line;
  if (harmless.length === 0) return { line, withOld: old, withNew: present };
  const withNew = textWith(others);
  return { line, withOld: textWith(harmless), withNew: await areKept(withNew, present) ? withNew : present };
}

export async function graft(old: Text, present: Text, settings: readonly Setting[]): Promise<Grafts> {
  if (old === undefined || present === undefined) return { withOld: old, withNew: present };
  const locations = settings.map(({ jsonKeys }) => jsonKeys).filter((keys) => keys !== undefined);
  const grafts = locations.length === settings.length ? graftJson(old, present, locations) : undefined;
  return grafts ?? await graftLines(old, present, settings);
}
