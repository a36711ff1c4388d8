import { counted, quotePath } from "../../../plumbing/base/text.ts";
import { linesOf } from "../../../plumbing/model/text-file.ts";
import { childPath } from "../../../plumbing/store/tree.ts";
import type { ProjectEntry, ProjectFiles } from "./project-files.ts";
import { inChunks, numbered, type Passage, renderLine, type Result, takeFitting, ToolFailure } from "./tool-results.ts";

export async function readLines(
  files: ProjectFiles,
  file: ProjectEntry,
  room: number,
  start = 1,
  end = Infinity,
): Promise<Result> {
  const all = linesOf(await files.text(file));
  const name = quotePath(file.path);
  if (all.length === 0) return { ok: true, summary: `${name} is empty`, passages: [], isWhole: true };
  const first = Math.max(start, 1);
  const wanted = all.slice(first - 1, Math.max(end, 0));
  if (wanted.length === 0) throw new ToolFailure(`${name} has only lines 1-${all.length}`);

  const { taken } = takeFitting(numbered(wanted.slice(0, room), first), room, renderLine);
  const isCut = taken.length === 0;
  const lines = isCut ? [{ number: first, text: wanted[0].slice(0, room / 3).toWellFormed(), isPiece: true }] : taken;
  const isWhole = !isCut && lines.length === all.length;
  const part = isCut ? `the start of line ${first}` : `lines ${first}-${lines.at(-1)!.number}`;
  const summary = isWhole ? `all of ${name}` : `only ${part} of the ${all.length} in ${name}`;
  return { ok: true, summary, passages: inChunks({ kind: "file", path: file.path }, lines), isWhole };
}

/** Everything below the folder if that fits, and otherwise its own entries. */
export function listFiles(files: ProjectFiles, folder: ProjectEntry, room: number): Result {
  const name = quotePath(folder.path || ".");
  const render = (path: string): string => renderLine({ number: 100, text: path });
  const listing = (paths: string[]): Passage[] => inChunks({ kind: "listing" }, numbered(paths));

  const deep = takeFitting(files.leavesOf(folder).map(({ path }) => quotePath(path)), room, render);
  if (deep.isAll) {
    return { ok: true, summary: `${name} holds ${counted(deep.taken.length, "file")}`, passages: listing(deep.taken) };
  }
  const children = files.childrenOf(folder).map(([child, { kind }]) =>
    quotePath(childPath(folder.path, child)) + (kind === "folder" ? "/" : "")
  );
  const { taken } = takeFitting(children, room, render);
  const summary = `${taken.length} of the ${children.length} names directly in ${name}`;
  return { ok: true, summary, passages: listing(taken) };
}
