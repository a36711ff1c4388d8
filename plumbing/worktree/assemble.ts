import type { TreeId } from "../store/id.ts";
import { patchNode } from "../store/node-patch.ts";
import { childPath, EMPTY_TREE } from "../store/tree.ts";
import type { FolderRecord, StatCache, Subfolder } from "./folder-record.ts";
import type { LeftAlone } from "./left-alone.ts";
import { hasSameFolderStat } from "./listing.ts";
import { AS_CACHED, type Visit } from "./walk.ts";

/** Names a new node, and stores it if the scan stores. */
export type IdOf = (node: Uint8Array) => TreeId;

interface Assembled {
  readonly tree: TreeId;
  readonly records: StatCache;
  readonly leftAlone: LeftAlone[];
}

/** Builds each folder's node from the bottom up, reusing the cached one where nothing at or below it changed. */
export function assemble(
  top: Visit,
  cache: StatCache,
  idOf: IdOf,
): Assembled {
  if (isAllAsCached(top)) return asCached(cache);
  const records = new Map<string, FolderRecord>();
  const leftAlone: LeftAlone[] = [];
  /** The folders whose `.gitignore` leaves nothing of them, itself included, and those that hold only such folders. */
  const hollow = new Set<string>();

  function keep(path: string): TreeId {
    const record = cache.get(path)!;
    for (const item of record.leftAlone) leftAlone.push(item);
    for (const { name } of record.folders) keep(childPath(path, name));
    records.set(path, record);
    return record.tree;
  }

  function isHollow(path: string): boolean {
    const { tree, folders, leftAlone } = records.get(path)!;
    if (tree !== EMPTY_TREE) return false;
    if (leftAlone.length === 0) {
      return folders.length > 0 && folders.every(({ name }) => hollow.has(childPath(path, name)));
    }
    return leftAlone.some((item) => item.reason === "ignored" && item.path === childPath(path, ".gitignore"));
  }

  function subtreeOf(path: string, child: Visit["children"][number], { isRequested }: Subfolder): TreeId | null {
    if (child === undefined) return null;
    if (typeof child !== "string") {
      const tree = child === AS_CACHED ? keep(path) : build(child);
      if (isRequested || !isHollow(path)) return tree;
      hollow.add(path);
    }
    leftAlone.push({ path, kind: "folder", reason: typeof child === "string" ? child : "ignored" });
    return null;
  }

  function build(visit: Visit): TreeId {
    for (const item of visit.leftAlone) leftAlone.push(item);
    const subtrees = visit.folders.map((folder, index) => {
      return subtreeOf(childPath(visit.path, folder.name), visit.children[index], folder);
    });

    const old = visit.record;
    const isSame = old?.subtrees.every((tree, index) => tree === subtrees[index]);
    const record = old && isSame ? restamped(old, visit) : rebuild(visit, subtrees, idOf);
    records.set(visit.path, record);
    return record.tree;
  }

  const tree = build(top);
  return { tree, records, leftAlone };
}

/** The commonest outcome, for which no record has to be gone through by its path. */
function isAllAsCached(top: Visit): boolean {
  const { record, children } = top;
  if (!record || record.subtrees.includes(null)) return false;
  return restamped(record, top) === record && children.every((child) => child === AS_CACHED);
}

function asCached(cache: StatCache): Assembled {
  const leftAlone: LeftAlone[] = [];
  cache.forEach((record) => record.leftAlone.forEach((item) => leftAlone.push(item)));
  return { tree: cache.get("")!.tree, records: cache, leftAlone };
}

/** The same content, with whatever stamps have moved without changing it. */
function restamped(old: FolderRecord, { listing, inputs }: Visit): FolderRecord {
  const hasSameIndex = old.inputs.indexStamp === inputs.indexStamp && old.inputs.outerIndex === inputs.outerIndex;
  return hasSameIndex && hasSameFolderStat(old.listing, listing) ? old : { ...old, listing, inputs };
}

function rebuild(visit: Visit, subtrees: readonly (TreeId | null)[], idOf: IdOf): FolderRecord {
  const { listing, base, edits, folders, leftAlone, inputs, restsOnIndex } = visit;
  folders.forEach(({ name, mode }, index) => {
    const id = subtrees[index];
    edits.set(name, id ? { kind: "folder", mode, id } : undefined);
  });
  const node = patchNode(base, edits);
  return { listing, node, tree: idOf(node), folders, subtrees, leftAlone, inputs, restsOnIndex };
}
