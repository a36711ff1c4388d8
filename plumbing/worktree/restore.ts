import { join } from "node:path";
import { isDiskFull, messageOf } from "../cli/failure.ts";
import { Refusal, refusal } from "../cli/refusal.ts";
import { decode, encode, quotePath } from "../cli/text.ts";
import { append } from "../journal/append.ts";
import { namesIn, removeAll, syncFolder, writeDurably } from "../store/files.ts";
import { HASH_ONLY, ObjectWriter, putBytes, writeObjects } from "../store/object-writer.ts";
import type { Store } from "../store/store.ts";
import { type Edit, editTree } from "../store/tree-edit.ts";
import type { Leaf } from "../store/tree.ts";
import { folderReader } from "./folder-reader.ts";
import { readLeaf } from "./read-leaf.ts";
import type { RestorePlan } from "./restore-plan.ts";
import { lastRestore, recordSave, type RestoreIntent, type SaveRef, WORKTREE } from "./saves.ts";
import { requireReadable, scanProject } from "./scan.ts";
import { SLOTS, Stage } from "./stage.ts";

/*
 * Invariants, from which the order of writes follows:
 * - No file leaves the working tree before the tree is stored as a save and the plan is in the journal.
 * - Files leave by rename into the stage. The stage is deleted only when every byte in it is in the database.
 * - A restore happened if and only if its completion is in the journal. Otherwise it is rolled back.
 */

/** Given up when the disk is full, so that the journal can still say how the restore ended. */
const RESERVE_BYTES = 512 << 10;

export interface RestoreOptions {
  /** Why the present tree is being saved, for the list of saves: "before undo to save:2". */
  readonly reason: string;
  /** Writes the caller's own events in the transaction that records completion. If it throws, the files go back. */
  readonly alongside?: () => void;
}

/** Carries out a plan, under the project's lock. Returns the save that undoes it, if there was anything to do. */
export async function executeRestore(
  store: Store,
  plan: RestorePlan,
  options: RestoreOptions,
): Promise<SaveRef | null> {
  const { from, to, steps } = plan;
  if (steps.files.length + steps.folders.length === 0) {
    options.alongside?.();
    return null;
  }

  const name = crypto.randomUUID();
  const stage = new Stage(store.root, store.kept("stage", name), steps);
  await prepare(store, stage);

  const stepsObject = writeObjects(store.db, (writer) => putBytes(writer, encode(JSON.stringify(steps))));
  const intent = { stage: name, plan: stepsObject, from, to };
  const save = store.db.write(() => {
    const { ref } = recordSave(store, from, "restore", options.reason);
    append(store, WORKTREE, [{ type: "restore.planned", data: intent, objects: [intent.plan, from, to] }]);
    return ref;
  });

  try {
    store.requireStillOnDisk();
    stage.apply();
    journalEnd(store, stage, "restore.completed", intent, options.alongside);
  } catch (error) {
    stage.rollBack();
    journalEnd(store, stage, "restore.rolled-back", intent);
    clearStage(store, stage, intent);
    if (error instanceof Refusal) throw error;
    throw refusal(
      "restore-failed",
      `The files could not be restored, and were put back as they were: ${messageOf(error)}`,
      "Remove the cause, then run the command again.",
    );
  }
  return clearStage(store, stage, intent) ?? save;
}

async function prepare(store: Store, stage: Stage): Promise<void> {
  try {
    Deno.mkdirSync(stage.folder, { recursive: true });
    writeDurably(join(stage.folder, "reserve"), new Uint8Array(RESERVE_BYTES), 0o600);
    await stage.fill(store.objects);
    for (const folder of [store.kept("stage"), store.kept()]) syncFolder(folder);
  } catch (error) {
    removeAll(stage.folder);
    throw error;
  }
}

function journalEnd(
  store: Store,
  stage: Stage,
  type: "restore.completed" | "restore.rolled-back",
  intent: RestoreIntent,
  alongside?: () => void,
): void {
  const write = (): void =>
    store.db.write(() => {
      append(store, WORKTREE, [{ type, data: { stage: intent.stage } }]);
      alongside?.();
    });
  try {
    write();
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    removeAll(join(stage.folder, "reserve"));
    write();
  }
}

/** Deletes the stage, after storing whatever in it is not stored yet. Returns the save that holds a raced edit. */
function clearStage(store: Store, stage: Stage, intent: RestoreIntent): SaveRef | undefined {
  let save: SaveRef | undefined;
  for (const slot of SLOTS) {
    const writer = new ObjectWriter(store.db, { overwrite: true });
    const edits = new Map<string, Edit>();
    stage.steps.files.forEach(({ path, before, after }, index) => {
      const expected = { new: after, old: before, late: undefined }[slot];
      const leaf = storeIfNeeded(store, writer, stage.slot(slot, index), expected);
      if (leaf && leaf.id !== expected?.id) edits.set(path, leaf);
    });
    writer.commit();
    if (edits.size === 0) continue;
    save = recordSave(store, editTree(store, intent.from, edits), "race", "edited while files were being restored").ref;
    store.place.notice?.(`A file was edited while gil was restoring it. That edit is kept in ${save}.`);
  }
  store.requireStillOnDisk();
  removeAll(stage.folder);
  return save;
}

/** Reads the stored copy back as well, since a damaged one is no copy. */
function storeIfNeeded(store: Store, writer: ObjectWriter, path: string, expected: Leaf | undefined): Leaf | undefined {
  const status = folderReader().status(path);
  if (!status) return undefined;
  const request = { path, status, isScreened: false };
  const seen = readLeaf(HASH_ONLY, request);
  if (seen.outcome === "read" && seen.leaf.id === expected?.id && !store.objects.damageOf(expected.id)) return expected;

  const stored = readLeaf(writer, request);
  if (stored.outcome === "read") return stored.leaf;
  throw refusal(
    "restore-failed",
    `${quotePath(path)} was moved out of the project by a restore, and cannot be stored.`,
    "Move it somewhere safe, then run the command again.",
  );
}

/** Under the project's lock: rolls back a restore that a crash interrupted, and clears what any restore left behind. */
export async function recoverRestore(store: Store): Promise<void> {
  const last = lastRestore(store);
  const stages = namesIn(store.kept("stage"));
  // A stage that the journal does not know holds only copies of stored objects.
  for (const name of stages) if (name !== last?.stage) removeAll(store.kept("stage", name));
  if (!last || (last.isFinished && !stages.includes(last.stage))) return;

  const steps = JSON.parse(decode(store.objects.read(last.plan)));
  const stage = new Stage(store.root, store.kept("stage", last.stage), steps);
  if (!last.isFinished) {
    const { tree } = requireReadable(await scanProject(store, true));
    const { ref } = recordSave(store, tree, "recovery", "as found after an interrupted restore");
    Deno.mkdirSync(stage.folder, { recursive: true });
    stage.rollBack();
    journalEnd(store, stage, "restore.rolled-back", last);
    store.place.notice?.(`An interrupted restore was rolled back. The files as they were found are kept in ${ref}.`);
  }
  clearStage(store, stage, last);
}
