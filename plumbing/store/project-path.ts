import { join, posix, relative, resolve } from "node:path";
import { isWithin, pathFrom, realOrGiven, upwards } from "../base/files.ts";
import { refusal } from "../base/refusal.ts";
import { quotePath } from "../base/text.ts";
import type { Store } from "./store.ts";

/** A path typed from the root, as trees spell it: `./src/` is `src`, and `.` is "". One that leads out still does. */
export function treePathOf(typed: string): string {
  return posix.normalize(typed).replace(/(?<=.)\/$/s, "").replace(/^\.$/, "");
}

export function leadsOut(treePath: string): boolean {
  return /^(\/|\.\.(\/|$))/.test(treePath);
}

/** A shell's `$PWD` may reach the project through a link. Links inside the project are not followed. */
function spelledFromRoot(root: string, path: string): string {
  if (isWithin(root, path)) return path;
  const entrance = [...upwards(path)].findLast((folder) => isWithin(root, realOrGiven(folder)));
  return entrance ? join(realOrGiven(entrance), relative(entrance, path)) : path;
}

/** A path that the user typed, taken literally, as a path from the project's root. */
export function projectPath(store: Store, typed: string, from: string = store.place.folder): string {
  const absolute = spelledFromRoot(store.root, resolve(from, typed));
  if (typed !== "" && isWithin(store.root, absolute)) return pathFrom(store.root, absolute);
  throw refusal(
    "not-found",
    `"${quotePath(typed)}" is not a path in the project.`,
    "See the paths with: gil diff --stat",
  );
}
