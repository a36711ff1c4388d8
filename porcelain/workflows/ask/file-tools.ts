import { counted, quotePath } from "../../../plumbing/cli/text.ts";
import { linesOf } from "../../../plumbing/model/text-file.ts";
import { childPath } from "../../../plumbing/store/tree.ts";
import {
  inChunks,
  type Line,
  numbered,
  type Passage,
  renderLine,
  type Result,
  takeFitting,
  takePassages,
  ToolFailure,
} from "./passages.ts";
import type { Found, ProjectFiles } from "./project-files.ts";

/** Reviewers are shown what was searched for, so it must be too short to carry an argument or the question. */
const SEARCH_TEXT = /^(?=.{1,80}$)\S+( +\S+){0,3}$/;
const CHARACTERS_AROUND_MATCH = 120;
const MATCHES_A_FILE = 8;

export function readLines(files: ProjectFiles, file: Found, room: number, start = 1, end = Infinity): Result {
  const all = linesOf(files.text(file));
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
export function listFiles(files: ProjectFiles, folder: Found, room: number): Result {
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

function matchesIn(text: string, pattern: RegExp): Line[] {
  if (!pattern.test(text)) return [];
  return numbered(linesOf(text)).flatMap(({ number, text: line }) => {
    const at = line.search(pattern);
    const start = Math.max(0, at - CHARACTERS_AROUND_MATCH);
    const shown = line.slice(start, at + 2 * CHARACTERS_AROUND_MATCH).toWellFormed();
    return at < 0 ? [] : { number, text: shown, isPiece: shown !== line };
  });
}

/** A literal search, in either letter case. Its summary can prove absence, so it counts what it could not read. */
export function searchText(files: ProjectFiles, scope: Found, room: number, text: string): Result {
  if (!SEARCH_TEXT.test(text)) throw new ToolFailure("it takes a name, or a phrase of at most four words");
  const pattern = new RegExp(RegExp.escape(text), "i");
  let [searched, unread, matches] = [0, 0, 0];

  function* passages(): Generator<Passage> {
    for (const file of files.leavesOf(scope).filter(({ entry }) => entry.kind === "file")) {
      try {
        const lines = matchesIn(files.text(file), pattern);
        searched++;
        matches += lines.length;
        if (lines.length > 0) {
          yield { source: { kind: "file", path: file.path }, lines: lines.slice(0, MATCHES_A_FILE) };
        }
      } catch (error) {
        if (!(error instanceof ToolFailure)) throw error;
        unread++;
      }
    }
  }

  const { taken, isAll } = takePassages(passages(), room);
  const shown = taken.reduce((sum, { lines }) => sum + lines.length, 0);
  const summary = [
    `${JSON.stringify(text)} is on ${isAll ? "" : "at least "}${counted(matches, "line")}`,
    ` of the ${counted(searched, "text file")} searched in ${quotePath(scope.path || ".")}`,
    shown < matches ? `; ${shown} are shown` : "",
    unread > 0 ? `; ${counted(unread, "file")} could not be read as text` : "",
  ].join("");
  return { ok: true, summary, passages: taken };
}
