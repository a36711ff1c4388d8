/** Finds the project that a proof is about, and the files that it compares with. */
import { join } from "node:path";
import { exists, upwards } from "../../../plumbing/base/files.ts";
import { Refusal, refusal } from "../../../plumbing/base/refusal.ts";
import { gitHead, repositoryAround } from "../../../plumbing/git/repository.ts";
import { findSave } from "../../../plumbing/restore/saves.ts";
import { treeOfRevision, upstreamOf } from "../../../plumbing/revisions/revision.ts";
import type { Scan } from "../../../plumbing/scan/scan.ts";
import type { TreeId } from "../../../plumbing/store/id.ts";
import { fullRef, resolveTree } from "../../../plumbing/store/refs.ts";
import { findRoot, type Store } from "../../../plumbing/store/store.ts";
import { refuse } from "./refusals.ts";

const PROJECT_FILES = [
  ...["gil.toml", "package.json", "deno.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml", "pom.xml"],
  ...["settings.gradle", "settings.gradle.kts"],
];

export interface Base {
  readonly tree: TreeId;
  /** What to call it. */
  readonly name: string;
  readonly commit: string | null;
}

/** Typed in `src` of a project that gil has never seen, a proof is still about the project. */
export function rootFor(folder: string): string {
  const top = repositoryAround(folder)?.workTree;
  const isProject = (each: string): boolean => each === top || PROJECT_FILES.some((name) => exists(join(each, name)));
  return findRoot(folder) ?? (top ? upwards(folder).find(isProject)! : folder);
}

export function noBase(): Refusal {
  return refuse(
    "no-base",
    "There is nothing to compare the files with: no git commit, and no save.",
    "Before the next change, run: gil save",
  );
}

function storedBase(store: Store, typed: string): Base | undefined {
  try {
    return { tree: resolveTree(store, typed), name: fullRef(typed), commit: null };
  } catch (error) {
    if (error instanceof Refusal && error.code === "not-found") return undefined;
    throw error;
  }
}

async function gitBase(store: Store, name: string, present: Scan): Promise<Base | undefined> {
  const found = await treeOfRevision(store, name, present);
  return found && { ...found, name };
}

export async function namedBase(store: Store, typed: string, present: Scan): Promise<Base> {
  const base = storedBase(store, typed) ?? await gitBase(store, typed, present);
  if (base) return base;
  throw refusal(
    "not-found",
    `No save, snapshot or git revision is called "${typed}".`,
    "Give a revision such as HEAD~ or main, or a save from: gil saves",
  );
}

export async function defaultBase(store: Store, present: Scan): Promise<Base> {
  const head = gitHead(store.root) ? await gitBase(store, "HEAD", present) : undefined;
  const save = head ? undefined : findSave(store);
  if (!head && !save) throw noBase();
  return head ?? { tree: save!.tree, name: save!.ref, commit: null };
}

export async function nothingChanged(store: Store, { name, commit }: Base): Promise<Refusal> {
  const upstream = commit && await upstreamOf(store.root);
  const ways = commit
    ? `To prove the last commit: gil prove HEAD~${
      upstream ? `\nTo prove all that is not pushed: gil prove ${upstream}` : ""
    }`
    : "Make a change first, or name an earlier save from gil saves: gil prove save:N";
  return refuse("nothing-changed", `Nothing changed since ${name}, so there is no verdict.`, ways);
}
