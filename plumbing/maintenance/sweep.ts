import { isDiskFull } from "../base/failure.ts";
import { MIB } from "../base/input.ts";
import { concat } from "../base/text.ts";
import { packBlock, unpackBlock } from "../store/block.ts";
import type { Database } from "../store/database.ts";
import { type ObjectId, sha256 } from "../store/id.ts";

/*
 * Everything here needs the object lock alone. Rows go first, in one transaction, so that no tree outlives what is below
 * it. Their bytes go afterwards, block by block, and whatever a crash leaves of those is found by the next `compact`.
 */

/** One transaction leaves a log as large as itself. */
const BLOCKS_AT_ONCE = 8;
const FREE_BYTES_WORTH_A_REWRITE = MIB / 4;

export interface StoredObject {
  readonly id: ObjectId;
  /** Its own bytes before compression, which for a list of chunks are none. */
  readonly size: number;
}

interface Member extends StoredObject {
  readonly block: number;
  readonly start: number;
}

/** The objects that are not among those needed. Tombstones always stay. */
export function objectsBesides(db: Database, needed: ReadonlySet<ObjectId>): StoredObject[] {
  const stored = db.all<StoredObject>(
    "SELECT lower(hex(id)) AS id, iif(block NOTNULL, size, 0) AS size FROM objects WHERE block NOTNULL OR chunks NOTNULL",
  );
  return stored.filter(({ id }) => !needed.has(id));
}

export function deleteObjects(db: Database, objects: readonly StoredObject[]): void {
  db.write(() => {
    for (const { id } of objects) {
      db.run("DELETE FROM trees WHERE id = unhex(?)", id);
      db.run("DELETE FROM objects WHERE id = unhex(?)", id);
    }
  });
}

/** A tombstone is a row that places its object nowhere. Writers take it as stored, so the bytes do not come back. */
export function writeTombstone(db: Database, id: ObjectId): void {
  db.run("UPDATE objects SET block = NULL, start = NULL, chunks = NULL WHERE id = unhex(?)", id);
}

/** Rewrites each block that holds bytes of no object. Returns how many it had to leave, because they are damaged. */
export function compact(db: Database, onBlock?: (done: number, count: number) => void): number {
  const members = Map.groupBy(
    db.all<Member>("SELECT lower(hex(id)) AS id, size, block, start FROM objects WHERE block NOTNULL"),
    ({ block }) => block,
  );
  const blocks = db.all<{ id: number }>("SELECT id FROM blocks").map(({ id }) => id);
  let damaged = 0;
  for (let start = 0; start < blocks.length; start += BLOCKS_AT_ONCE) {
    onBlock?.(start, blocks.length);
    db.write(() => {
      for (const block of blocks.slice(start, start + BLOCKS_AT_ONCE)) {
        if (!repackBlock(db, block, members.get(block) ?? [])) damaged++;
      }
    });
  }
  return damaged;
}

/** The block gets a new number, because readers cache blocks by number. */
function repackBlock(db: Database, block: number, members: readonly Member[]): boolean {
  if (members.length > 0) {
    const bytes = unpackBlock(db.get<{ data: Uint8Array }>("SELECT data FROM blocks WHERE id = ?", block)!.data);
    if (!bytes) return false;
    if (members.reduce((sum, { size }) => sum + size, 0) === bytes.length) return true;
    const ordered = members.toSorted((a, b) => a.start - b.start);
    const slices = ordered.map(({ start, size }) => bytes.subarray(start, start + size));
    if (slices.some((slice, index) => sha256(slice) !== ordered[index].id)) return false;

    const newBlock = db.run("INSERT INTO blocks (data) VALUES (?)", packBlock(concat(slices)));
    let start = 0;
    for (const { id, size } of ordered) {
      db.run("UPDATE objects SET block = ?, start = ? WHERE id = unhex(?)", newBlock, start, id);
      start += size;
    }
  }
  db.run("DELETE FROM blocks WHERE id = ?", block);
  return true;
}

/** Gives free pages back to the system. That takes room for a copy; without it they stay, for later saves to fill. */
export function vacuum(db: Database): void {
  const { free } = db.get<{ free: number }>(
    "SELECT freelist_count * page_size AS free FROM pragma_freelist_count, pragma_page_size",
  )!;
  try {
    if (free >= FREE_BYTES_WORTH_A_REWRITE) db.rewrite();
  } catch (error) {
    if (!isDiskFull(error)) throw error;
  }
}
