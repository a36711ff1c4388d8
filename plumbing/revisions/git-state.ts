/** What git's index says about how a folder differs from a commit. It is a hint: times may be stale, and flags may hide edits. */
import { decode } from "../base/text.ts";
import { queryGit } from "./query-git.ts";

export const GIT_MODES = { none: "000000", executable: "100755", link: "120000", submodule: "160000" } as const;

/** A path whose content in the working folder may not be the commit's. */
export interface Suspect {
  /** As the commit has it. `none` for a path that it lacks. */
  readonly mode: string;
  readonly oid: string;
  /** As git sees the working file, which follows `core.fileMode` and `core.symlinks`. */
  readonly presentMode: string;
}

export interface GitState {
  /** By paths from the folder. Submodules and untracked files are among them, and ignored files are not. */
  readonly suspects: Map<string, Suspect>;
  /** Those that a sparse checkout may leave out. */
  readonly skipped: ReadonlySet<string>;
  /** Whether neither the commit nor the index has anything in the folder. */
  readonly isUnknownToGit: boolean;
  /** The entries of the index for the paths that pass a test. */
  indexed(test: (path: string) => boolean): [string, Suspect][];
}

function indexEntry(record: string): [string, Suspect] {
  const [, mode, oid] = record.split(" ", 3);
  return [record.slice(record.indexOf("\t") + 1), { mode, oid, presentMode: mode }];
}

export async function gitStateOf(folder: string, commit: string): Promise<GitState> {
  // Unlike `git diff` and `git status`, neither of these refreshes the index.
  const [listing, diff] = (await Promise.all([
    queryGit(folder, ["ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard"]),
    queryGit(folder, [
      "diff-index",
      "-z",
      "--raw",
      "--no-renames",
      "--relative",
      "--ignore-submodules=dirty",
      commit,
      "--",
    ]),
  ])).map((output) => decode(output).split("\0").slice(0, -1));

  const suspects = new Map<string, Suspect>();
  const skipped = new Set<string>();
  const tracked = listing.filter((record) => record[0] !== "?");
  for (const record of listing) {
    if (record[0] === "?") {
      suspects.set(record.slice(2).replace(/\/$/, ""), { mode: GIT_MODES.none, oid: "", presentMode: GIT_MODES.none });
    } else if (record[0] !== "H" || record.startsWith(GIT_MODES.submodule, 2)) {
      const [path, entry] = indexEntry(record);
      suspects.set(path, entry);
      if (record[0].toUpperCase() === "S") skipped.add(path);
    }
  }
  for (let index = 0; index < diff.length; index += 2) {
    const [mode, presentMode, oid] = diff[index].slice(1).split(" ");
    suspects.set(diff[index + 1], { mode, oid, presentMode });
  }
  return {
    suspects,
    skipped,
    isUnknownToGit: tracked.length === 0 && diff.length === 0,
    indexed: (test) => tracked.map(indexEntry).filter(([path]) => test(path)),
  };
}
