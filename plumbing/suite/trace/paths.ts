/** Paths as a followed command sees them: absolute, with the project at a made-up place. */
import { posix } from "node:path";
import type { TreeFiles } from "../../store/tree-files.ts";

export const ROOT = "/.project-root";

/** Stands in a word for a part that only running the command would show. */
export const UNKNOWN = "\0";

export function absoluteFrom(folder: string, word: string): string {
  return posix.resolve(ROOT, folder, word);
}

/** The path from the project's root that a word names in a folder. Undefined if that is outside, or not known. */
export function pathFromWord(folder: string, word: string): string | undefined {
  const absolute = absoluteFrom(folder, word);
  const isInside = absolute === ROOT || absolute.startsWith(`${ROOT}/`);
  return isInside && !absolute.includes(UNKNOWN) ? absolute.slice(ROOT.length + 1) : undefined;
}

/** The files that a pattern with `*` or `?` matches, spelled from the folder as the pattern is. */
export function expandGlob(files: TreeFiles, folder: string, pattern: string): string[] {
  const path = pathFromWord(folder, pattern);
  if (path === undefined) return [];
  if (!/[*?]/.test(path)) return files.has(path) ? [pattern] : [];
  const source = RegExp.escape(path).replace(/(\\\*)+/g, "[^/]*").replaceAll("\\?", "[^/]");
  const matcher = new RegExp(`^${source}$`);
  const matches = [...files.paths()].filter((each) => matcher.test(each)).map((each) => absoluteFrom("", each));
  if (posix.isAbsolute(pattern)) return matches;
  const start = pattern.startsWith("./") ? "./" : "";
  return matches.map((each) => start + posix.relative(absoluteFrom(folder, ""), each));
}
