import { readableDiff } from "../patch/readable.ts";
import type { TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import type { Doubt, DoubtKind } from "./proof.ts";

/** The kinds that are about an edit, which the person has to read. */
const ABOUT_AN_EDIT: readonly DoubtKind[] = [
  "tests-changed",
  "no-code-change",
  "checks-changed",
  "tests-lost",
  "special-case",
];

/** `diff` is empty for a file that an earlier doubt has shown. */
export type ShownDoubt = Doubt & { readonly diff: string };

/** A diff is made when it is wanted and never journaled, so that `gil forget` has only the files to erase. */
export function withDiffs(
  store: Store,
  { base, tree, doubts }: { base: TreeId; tree: TreeId; doubts: readonly Doubt[] },
): ShownDoubt[] {
  const shown = new Set<string>();
  return doubts.map((doubt) => {
    const paths = ABOUT_AN_EDIT.includes(doubt.kind) ? doubt.paths.filter((path) => !shown.has(path)) : [];
    for (const path of paths) shown.add(path);
    return { ...doubt, diff: paths.length > 0 ? readableDiff(store, base, tree, paths) : "" };
  });
}
