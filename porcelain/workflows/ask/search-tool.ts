import { counted, quotePath } from "../../../plumbing/base/text.ts";
import { linesOf } from "../../../plumbing/model/text-file.ts";
import { filesWithWords } from "../../../plumbing/search/search.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { covers } from "../../../plumbing/store/tree.ts";
import type { ProjectEntry, ProjectFiles } from "./project-files.ts";
import { type Line, numbered, type Passage, type Result, sizeOfPassages, ToolFailure } from "./tool-results.ts";

/** Reviewers are shown what was searched for, so it must be too short to carry an argument or the question. */
const SEARCH_TEXT = /^(?=.{1,80}$)\S+( +\S+){0,3}$/;
const CHARACTERS_AROUND_MATCH = 120;
const MATCHES_A_FILE = 8;
const MOST_FILES_READ = 1000;

interface Choice {
  readonly paths: readonly string[];
  /** Whether the index ruled out the folder's other files. */
  readonly isNarrowed: boolean;
}

interface Findings {
  readonly passages: Passage[];
  matches: number;
  searched: number;
  unreadable: number;
  /** Whether there was no room for some file's lines. */
  isCut: boolean;
}

/** The index knows no pieces of words, so it is asked only where there are too many files to read. */
async function chooseFiles(store: Store, files: ProjectFiles, scope: ProjectEntry, text: string): Promise<Choice> {
  const all = files.leavesOf(scope).filter(({ entry }) => entry.kind === "file").map(({ path }) => path);
  const first = all.take(MOST_FILES_READ + 1).toArray();
  if (first.length <= MOST_FILES_READ) return { paths: first, isNarrowed: false };
  const holding = await filesWithWords(store, text);
  return { paths: holding.filter((path) => covers(scope.path, path)), isNarrowed: true };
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

async function linesWith(files: ProjectFiles, path: string, pattern: RegExp): Promise<Line[] | undefined> {
  try {
    return matchesIn(await files.text(files.find(path)), pattern);
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error;
  }
}

async function searchFiles(
  files: ProjectFiles,
  paths: readonly string[],
  pattern: RegExp,
  room: number,
): Promise<Findings> {
  const found: Findings = { passages: [], matches: 0, searched: 0, unreadable: 0, isCut: false };
  let free = room;
  for (const path of paths) {
    const lines = await linesWith(files, path, pattern);
    found[lines ? "searched" : "unreadable"]++;
    if (!lines?.length) continue;
    found.matches += lines.length;
    const passage: Passage = { source: { kind: "file", path }, lines: lines.slice(0, MATCHES_A_FILE) };
    if ((free -= sizeOfPassages([passage]) + 1) < 0) return { ...found, isCut: true };
    found.passages.push(passage);
  }
  return found;
}

/** A literal search, in either letter case. Its summary can prove absence, so it says what it did not read. */
export async function searchText(
  { store, files, room }: { store: Store; files: ProjectFiles; room: number },
  scope: ProjectEntry,
  text: string,
): Promise<Result> {
  if (!SEARCH_TEXT.test(text)) throw new ToolFailure("it takes a name, or a phrase of at most four words");
  const { paths, isNarrowed } = await chooseFiles(store, files, scope, text);
  const pattern = new RegExp(RegExp.escape(text), "i");
  const found = await searchFiles(files, paths.slice(0, MOST_FILES_READ), pattern, room);

  const { passages, matches, searched, unreadable, isCut } = found;
  const shown = passages.reduce((sum, { lines }) => sum + lines.length, 0);
  const left = paths.length - searched - unreadable;
  const where = `the ${counted(searched, "text file")} searched in ${quotePath(scope.path || ".")}`;
  const remarks = [
    `${JSON.stringify(text)} is on ${isCut ? "at least " : ""}${counted(matches, "line")} of ${where}`,
    shown < matches && `${shown} are shown`,
    unreadable > 0 && `${counted(unreadable, "file")} could not be read as text`,
    left > 0 && `${counted(left, "more file")} may have it`,
    left === 0 && isNarrowed && "the other text files could have it only inside a longer word",
  ];
  return { ok: true, summary: remarks.filter(Boolean).join("; "), passages };
}
