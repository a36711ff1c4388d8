import { resolve } from "node:path";
import { refusal } from "../cli/refusal.ts";
import { quotePath } from "../cli/text.ts";
import { isWithin, pathFrom } from "./files.ts";
import type { Store } from "./store.ts";

/** A path that the user typed, taken literally, as a path from the project's root. */
export function projectPath(store: Store, typed: string, from: string = store.place.folder): string {
  const absolute = resolve(from, typed);
  if (typed !== "" && isWithin(store.root, absolute)) return pathFrom(store.root, absolute);
  throw refusal(
    "not-found",
    `"${quotePath(typed)}" is not a path in the project.`,
    "See the paths with: gil diff --stat",
  );
}
