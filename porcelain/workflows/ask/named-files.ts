import { posix } from "node:path";
import { childPath, nameOf } from "../../../plumbing/store/tree.ts";
import type { ProjectFiles } from "./project-files.ts";

const MOST_NAMED = 8;
const MOST_WITH_SAME_NAME = 3;
const PATH_LIKE = /(?<![\w./-])[\w./-]*\w\.[a-z]\w*(?![\w(])/g;

export interface NamedFiles {
  readonly paths: readonly string[];
  /** False if the question also names a file that is missing, or that could be any of many. */
  readonly isComplete: boolean;
}

function normalise(text: string): string {
  return text.normalize("NFC").toLowerCase();
}

/** Each mention of a name, with the folders typed before it. A Korean particle may follow with no space. */
function mentionsOf(name: string, question: string): string[] {
  const pattern = `(?<![\\p{L}\\p{N}_./-])((?:[\\p{L}\\p{N}_.@-]*/)*)${RegExp.escape(name)}(?![\\w/]|[.-]\\w)`;
  // Without a dot, `test` or `build` is an ordinary word unless it is written as a path, or as `Makefile` is.
  const isWord = !name.includes(".");
  const found = Array.from(question.matchAll(new RegExp(pattern, isWord ? "gu" : "giu")), ([, folders]) => folders);
  return found.filter((folders) => !isWord || folders !== "" || /[A-Z]/.test(name)).map((folders) => folders + name);
}

/** A path is taken from the current folder, then from the root, then as the end of any path. */
function resolveMention(files: ProjectFiles, mention: string, sameName: readonly string[], here: string): string[] {
  const typed = mention.startsWith(`${files.root}/`) ? [mention.slice(files.root.length + 1)] : [];
  for (const exact of [...typed, childPath(here, mention), mention].map((path) => normalise(posix.normalize(path)))) {
    const paths = sameName.filter((path) => normalise(path) === exact);
    if (paths.length > 0) return paths;
  }
  return sameName.filter((path) => normalise(path).endsWith(`/${normalise(mention)}`));
}

/** The project's files that a question names. `here` is the folder that it was asked in. */
export function namedFiles(files: ProjectFiles, asked: string, here: string): NamedFiles {
  const question = asked.normalize("NFC");
  const normalised = normalise(question);
  const all = Array.from(files.leavesOf(files.find(".")), ({ path }) => path);
  const byName = Map.groupBy(
    all.filter((path) => normalised.includes(normalise(nameOf(path)))),
    (path) => normalise(nameOf(path)),
  );

  const mentions = [...byName.values()].flatMap((sameName) => {
    return mentionsOf(nameOf(sameName[0]).normalize("NFC"), question)
      .map((mention) => ({ mention, paths: resolveMention(files, mention, sameName, here) }));
  });
  const clear = mentions.filter(({ paths }) => paths.length > 0 && paths.length <= MOST_WITH_SAME_NAME);
  const paths = [...new Set(clear.flatMap((each) => each.paths))];

  // `Math.round` is no file, but `missing.ts` is one in a project that has other `.ts` files.
  const extensions = new Set(all.map((path) => posix.extname(path)));
  const hasUnknown = (question.match(PATH_LIKE) ?? []).some((word) =>
    extensions.has(posix.extname(word)) && !clear.some(({ mention }) => normalise(mention).endsWith(normalise(word)))
  );
  const isComplete = !hasUnknown && clear.length === mentions.length && paths.length <= MOST_NAMED;
  return { paths: paths.slice(0, MOST_NAMED), isComplete };
}
