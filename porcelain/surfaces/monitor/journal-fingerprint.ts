import { join } from "node:path";
import { fs } from "../../../plumbing/base/builtins.ts";
import { ifPossible } from "../../../plumbing/base/files.ts";
import { Database } from "../../../plumbing/store/database.ts";

function databaseOf(root: string): string {
  return join(root, ".gil", "store", "gil.db");
}

/** An empty file is a store that is being made, or put back from a copy. Opening it would write to it. */
export function hasJournal(root: string): boolean {
  return Boolean(ifPossible(() => Deno.statSync(databaseOf(root)).size));
}

function headOf(path: string): number | null {
  using db = new Database(path);
  return db.get<{ head: number | null }>("SELECT max(seq) AS head FROM events")!.head;
}

/**
 * Text that changes whenever a project's journal does. At rest it costs two `stat` calls. While a writer has the store
 * open, its commits are in the log, whose bytes arrive before they count, so only the database itself can tell.
 */
export function journalFingerprint(root: string): string {
  const path = databaseOf(root);
  return ifPossible(() => {
    const log = fs().statSync(`${path}-wal`, { throwIfNoEntry: false });
    const { ino, size, mtime, mode } = Deno.statSync(path);
    return [ino, size, mtime?.getTime(), mode, size && log?.size ? headOf(path) : ""].join(" ");
  }) ?? "unreadable";
}
