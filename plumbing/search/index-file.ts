import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { removeAll } from "../base/files.ts";

/** Raised whenever the tables or the making of tokens change, which discards the index. */
const VERSION = 2;
const POSTINGS = "fts5(tokens, content='', contentless_delete=1, detail=none, tokenize=ascii)";

/**
 * A source is a file, a document or a Report. Sources with the same bytes share one content. `folders` and `marks` say
 * what the sources were last brought up to date with.
 */
const SCHEMA = `
  CREATE TABLE marks (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE folders (
    parent TEXT NOT NULL, name TEXT NOT NULL, tree TEXT NOT NULL, PRIMARY KEY (parent, name)
  ) WITHOUT ROWID;
  CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, folder TEXT NOT NULL, name TEXT NOT NULL,
    content INTEGER NOT NULL, event INTEGER, UNIQUE (kind, folder, name)
  );
  CREATE INDEX sources_by_content ON sources (content);
  CREATE TABLE contents (id INTEGER PRIMARY KEY AUTOINCREMENT, hash BLOB NOT NULL UNIQUE, skipped TEXT);
  CREATE INDEX contents_skipped ON contents (skipped) WHERE skipped IS NOT NULL;
  CREATE TABLE sections (
    id INTEGER PRIMARY KEY AUTOINCREMENT, content INTEGER NOT NULL, start INTEGER NOT NULL, size INTEGER NOT NULL,
    line INTEGER NOT NULL, digest BLOB
  );
  CREATE INDEX sections_by_content ON sections (content);
  CREATE VIRTUAL TABLE words USING ${POSTINGS};
  CREATE VIRTUAL TABLE names USING ${POSTINGS};
  INSERT INTO words (words, rank) VALUES ('automerge', 16), ('crisismerge', 64);
  PRAGMA user_version = ${VERSION}`;

/** The index's SQLite file. Whoever opens it holds the search lock. */
export class IndexFile implements Disposable {
  readonly #connection: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  private constructor(path: string) {
    this.#connection = new DatabaseSync(path);
  }

  /** Opens the index, or starts an empty one in place of a missing one or another version's. */
  static open(path: string): IndexFile {
    using failed = new DisposableStack();
    const index = failed.use(new IndexFile(path));
    index.run("PRAGMA synchronous = NORMAL");
    const version = index.value<number>("PRAGMA user_version");
    if (version === 0) index.write(() => SCHEMA.split(";").forEach((sql) => index.run(sql)));
    if (version === 0 || version === VERSION) {
      failed.move();
      return index;
    }
    failed.dispose();
    IndexFile.discard(path);
    return IndexFile.open(path);
  }

  static discard(path: string): void {
    for (const suffix of ["-journal", ""]) removeAll(path + suffix);
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#prepared(sql).all(...values) as Row[];
  }

  /** The first column of the first row. */
  value<Value>(sql: string, ...values: SQLInputValue[]): Value | undefined {
    const row = this.#prepared(sql).get(...values);
    return row && Object.values(row)[0] as Value;
  }

  /** Returns the id of the row that it inserted, if any. */
  run(sql: string, ...values: SQLInputValue[]): number {
    return Number(this.#prepared(sql).run(...values).lastInsertRowid);
  }

  getMeta(name: string): string | undefined {
    return this.value("SELECT value FROM marks WHERE name = ?", name);
  }

  setMeta(name: string, value: string): void {
    this.run("INSERT OR REPLACE INTO marks VALUES (?, ?)", name, value);
  }

  /** If `body` throws, closing the file rolls back what it wrote. */
  write<Result>(body: () => Result): Result {
    this.run("BEGIN");
    const result = body();
    this.run("COMMIT");
    return result;
  }

  [Symbol.dispose](): void {
    this.#connection.close();
  }

  #prepared(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, statement = this.#connection.prepare(sql));
    return statement;
  }
}
