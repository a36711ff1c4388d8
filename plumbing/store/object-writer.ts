import { MIB, type Source } from "../base/input.ts";
import { packBlock } from "./block.ts";
import type { Database } from "./database.ts";
import { hasher, type ObjectId, sha256, type TreeId } from "./id.ts";
import { ObjectReader } from "./object-reader.ts";

/** Content above this size is stored as chunks of this size, so no object has to fit in memory. */
export const CHUNK_SIZE = MIB;
const BLOCK_SIZE = MIB;
/** One transaction leaves a log as large as itself. */
const COMMIT_AT = 8 * MIB;

/** The row of state that lists the sizes of the forgotten objects that were larger than a chunk. */
export const FORGOTTEN_SIZES = "forgotten-sizes";

interface Member {
  readonly id: ObjectId;
  readonly start: number;
  readonly size: number;
}

interface Block {
  readonly data: Uint8Array;
  readonly members: readonly Member[];
}

interface Chunked {
  readonly id: ObjectId;
  readonly size: number;
  readonly chunks: readonly ObjectId[];
}

/** Takes content and gives its id. */
export interface ObjectSink {
  /** At most one chunk of bytes, which the caller may overwrite afterwards. */
  putSmall(bytes: Uint8Array, isChunk?: boolean): ObjectId;
  putChunked(object: Chunked): void;
  /** Whether content of this size, which is above one chunk, may be something that it must not take. */
  mayRefuse?(size: number): boolean;
  refuses?(id: ObjectId): boolean;
}

/** Names content without keeping it. */
export const HASH_ONLY: ObjectSink = { putSmall: (bytes) => sha256(bytes), putChunked: () => {} };

/**
 * Packs objects into compressed blocks. They reach the database in the order given, so whatever names an object is
 * never committed before it. Nothing is certain to be stored until `commit` returns.
 */
export class ObjectWriter implements ObjectSink {
  /** Most writers put a few small objects, so this starts small. */
  #open = new Uint8Array(1 << 14);
  #openSize = 0;
  #members: Member[] = [];
  #blocks: Block[] = [];
  #chunked: Chunked[] = [];
  #trees: TreeId[] = [];
  #packedSize = 0;
  readonly #uncommitted = new Set<ObjectId>();
  /** A chunk is stored even if a forgotten file had the same bytes, or the file that it is part of would be lost. */
  readonly #chunks = new Set<ObjectId>();
  readonly #reader: ObjectReader;
  readonly #blocksBefore: number;
  #forgottenSizes?: Set<number>;

  /** Bytes that were forgotten are not stored again, except with `storesForgotten`. */
  constructor(private readonly db: Database, private readonly options: { storesForgotten?: boolean } = {}) {
    db.objectLock.share();
    this.#reader = new ObjectReader(db);
    this.#blocksBefore = this.#lastBlock();
  }

  putSmall(bytes: Uint8Array, isChunk: boolean = false): ObjectId {
    const id = sha256(bytes);
    if (isChunk) this.#chunks.add(id);
    if (this.#uncommitted.has(id)) return id;
    this.#uncommitted.add(id);
    if (this.#openSize + bytes.length > this.#open.length) {
      this.#open = new Uint8Array(this.#open.buffer.transfer(2 * (this.#openSize + bytes.length)));
    }
    this.#open.set(bytes, this.#openSize);
    this.#members.push({ id, start: this.#openSize, size: bytes.length });
    this.#openSize += bytes.length;
    if (this.#openSize >= BLOCK_SIZE) this.#closeBlock();
    if (this.#packedSize >= COMMIT_AT) this.commit();
    return id;
  }

  putChunked(object: Chunked): void {
    const sql = "SELECT 1 FROM objects WHERE id = unhex(?) AND size = ? AND chunks = unhex(?)";
    const isStored = this.db.get(sql, object.id, object.size, object.chunks.join("")) !== undefined;
    if (!isStored && !this.refuses(object.id)) this.#chunked.push(object);
  }

  mayRefuse(size: number): boolean {
    this.#forgottenSizes ??= forgottenSizes(this.db);
    return this.#forgottenSizes.has(size);
  }

  refuses(id: ObjectId): boolean {
    return !this.options.storesForgotten && this.#reader.isForgotten(id);
  }

  /** Everything that the node names must already have been put. */
  putTree(node: Uint8Array): TreeId {
    const id = putBytes(this, node) as TreeId;
    this.#trees.push(id);
    return id;
  }

  commit(): void {
    this.#closeBlock();
    if (this.#blocks.length + this.#chunked.length + this.#trees.length === 0) return;
    const insert =
      "INSERT OR REPLACE INTO objects (id, size, block, start, chunks) VALUES (unhex(?), ?, ?, ?, unhex(?))";
    this.db.write(() => {
      for (const { data, members } of this.#blocks) {
        const block = this.db.run("INSERT INTO blocks (data) VALUES (?)", data);
        for (const { id, start, size } of members) this.db.run(insert, id, size, block, start, null);
      }
      for (const { id, size, chunks } of this.#chunked) this.db.run(insert, id, size, null, null, chunks.join(""));
      for (const id of this.#trees) this.db.run("INSERT OR IGNORE INTO trees (id) VALUES (unhex(?))", id);
    });
    this.#blocks = [];
    this.#chunked = [];
    this.#trees = [];
    this.#packedSize = 0;
    this.#uncommitted.clear();
    this.#chunks.clear();
  }

  /**
   * Asked once a block, because a query for each object costs as much as reading its file. A copy from before this writer
   * began is read back, since a damaged one is no copy: that is how storing the same bytes again heals it.
   */
  #alreadyStored(objects: readonly Member[]): Set<ObjectId> {
    const rows = this.db.all<{ id: ObjectId; block: number | null }>(
      "SELECT value AS id, block FROM json_each(?) JOIN objects ON objects.id = unhex(value) ORDER BY block",
      JSON.stringify(objects.map(({ id }) => id)),
    );
    const bytesOf = new Map(objects.map(({ id, start, size }) => [id, () => this.#open.subarray(start, start + size)]));
    const intact = rows.filter(({ id, block }) => {
      if (block === null) return this.#skipsForgotten(id);
      return (block > this.#blocksBefore && block <= this.#lastBlock()) ||
        this.#reader.hasIntactCopy(id, bytesOf.get(id)!());
    });
    return new Set(intact.map(({ id }) => id));
  }

  #skipsForgotten(id: ObjectId): boolean {
    if (this.#chunks.has(id) || !this.refuses(id)) return false;
    // The same bytes may yet come as a chunk.
    this.#uncommitted.delete(id);
    return true;
  }

  #lastBlock(): number {
    return this.db.get<{ seq: number }>("SELECT seq FROM sqlite_sequence WHERE name = 'blocks'")?.seq ?? 0;
  }

  /** Drops from the open block what the store already has. */
  #dropStored(): void {
    const stored = this.#alreadyStored(this.#members);
    if (stored.size === 0) return;
    this.#openSize = 0;
    this.#members = this.#members.filter(({ id }) => !stored.has(id)).map(({ id, start, size }) => {
      this.#open.copyWithin(this.#openSize, start, start + size);
      return { id, start: (this.#openSize += size) - size, size };
    });
  }

  #closeBlock(): void {
    if (this.#members.length > 0) this.#dropStored();
    if (this.#members.length === 0) return;
    const data = packBlock(this.#open.subarray(0, this.#openSize));
    this.#blocks.push({ data, members: this.#members });
    this.#packedSize += data.length;
    this.#members = [];
    this.#openSize = 0;
  }
}

/** From the journal's cached state, because searching the objects for tombstones would read them all. */
function forgottenSizes(db: Database): Set<number> {
  const sql = "SELECT value FROM state WHERE stream = 'worktree' AND key = ?";
  return new Set(JSON.parse(db.get<{ value: string }>(sql, FORGOTTEN_SIZES)?.value ?? "[]"));
}

function putChunks(sink: ObjectSink, pieces: Iterable<Uint8Array>): ObjectId {
  const whole = hasher();
  const chunks: ObjectId[] = [];
  let size = 0;
  for (const piece of pieces) {
    whole.update(piece);
    if (sink !== HASH_ONLY) chunks.push(sink.putSmall(piece, true));
    size += piece.length;
  }
  const id = whole.digest("hex") as ObjectId;
  if (chunks.length > 1) sink.putChunked({ id, size, chunks });
  return id;
}

export function putBytes(sink: ObjectSink, bytes: Uint8Array): ObjectId {
  if (bytes.length <= CHUNK_SIZE) return sink.putSmall(bytes);
  if (sink.mayRefuse?.(bytes.length) && sink.refuses?.(sha256(bytes))) return sha256(bytes);
  const starts = Array.from({ length: Math.ceil(bytes.length / CHUNK_SIZE) }, (_, index) => index * CHUNK_SIZE);
  return putChunks(sink, starts.map((start) => bytes.subarray(start, start + CHUNK_SIZE)));
}

let chunkBuffer: Uint8Array | undefined;

/** The next chunk of a source, valid until the next call. Only the last is shorter than `CHUNK_SIZE`. */
export function readChunk(source: Pick<Source, "readSync">): Uint8Array {
  const buffer = chunkBuffer ??= new Uint8Array(CHUNK_SIZE);
  let size = 0;
  while (size < CHUNK_SIZE) {
    const count = source.readSync(buffer.subarray(size));
    if (!count) break;
    size += count;
  }
  return buffer.subarray(0, size);
}

/** Streams a source into the sink. `first` is its first chunk, for a caller that has already looked at it. */
export function putStream(
  sink: ObjectSink,
  source: Pick<Source, "readSync">,
  first: Uint8Array = readChunk(source),
): ObjectId {
  if (first.length < CHUNK_SIZE) return sink.putSmall(first);
  // Chunks are stored as they come, so a file that may have been forgotten has to be named first.
  if (source instanceof Deno.FsFile && sink.mayRefuse?.(source.statSync().size)) {
    const id = putStream(HASH_ONLY, source, first);
    if (sink.refuses?.(id)) return id;
    source.seekSync(0, Deno.SeekMode.Start);
    first = readChunk(source);
  }
  function* chunks(): Generator<Uint8Array> {
    for (let chunk = first; chunk.length > 0; chunk = readChunk(source)) yield chunk;
  }
  return putChunks(sink, chunks());
}

/** Runs `body` with a writer and commits what it put. */
export function writeObjects<Result>(db: Database, body: (writer: ObjectWriter) => Result): Result {
  const writer = new ObjectWriter(db);
  const result = body(writer);
  writer.commit();
  return result;
}
