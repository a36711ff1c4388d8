/** Finds the files that a process wrote in the project, as against those that were there before it. */
import { join } from "node:path";
import { anchoredPatterns, matcherFor } from "../ignore/patterns.ts";
import { childPath } from "../store/tree.ts";
import { LeftFiles } from "./left-files.ts";

const WILDCARD = /[*?[\\]/;
const NEVER_SEARCHED = ["node_modules", ".git"];

export interface Site {
  /** gil's own folder for the process. */
  readonly folder: string;
  /** Holds at least the files that the process writes in the project. */
  readonly workspace: string;
}

/** What is below `path` and is not a folder, in the folders that a pattern's remaining names can reach. */
function* candidates(files: LeftFiles, path: string, names: readonly string[]): Generator<string> {
  const status = files.status(path);
  if (status && !status.isDirectory) yield path;
  if (!status?.isDirectory) return;
  const [next = "**", ...rest] = names;
  const isAny = WILDCARD.test(next);
  for (const name of isAny ? files.names(path).filter((name) => !NEVER_SEARCHED.includes(name)) : [next]) {
    yield* candidates(files, childPath(path, name), next === "**" ? [] : rest);
  }
}

/** Call it just before the process starts, and what it returns once that has ended. Patterns are from the root. */
export async function watchForWrites(site: Site, patterns: readonly string[]): Promise<() => string[]> {
  const split = patterns.map((pattern) => pattern.split("/").filter((name) => name !== "" && name !== "."));
  const inside = split.filter((names) => !names.includes(".."));
  const matcher = await matcherFor([anchoredPatterns("", inside.map((names) => `/${names.join("/")}`).join("\n"))]);
  const files = new LeftFiles(site.workspace);

  function modificationTimes(): Map<string, number> {
    const paths = inside.flatMap((names) => [...candidates(files, "", names)]).filter((path) => matcher(path, false));
    return new Map(paths.map((path) => [path, Number(files.status(path)?.mtime)]));
  }

  // An overlay shows an old file as soon as its mode changes, so being new here is not enough. The file system's
  // clock is coarser than gil's, so the time comes from a file.
  const before = modificationTimes();
  const stamp = join(site.folder, "started");
  Deno.writeTextFileSync(stamp, "");
  const startedAt = Number(Deno.statSync(stamp).mtime);
  return () =>
    Array.from(modificationTimes()).filter(([path, time]) => time >= startedAt && time !== before.get(path))
      .map(([path]) => path).sort();
}
