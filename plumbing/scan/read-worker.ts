import { asRefusal } from "../base/failure.ts";
import { MIB } from "../base/input.ts";
import type { WorkerScope } from "../base/threads.ts";
import { Database } from "../store/database.ts";
import { HASH_ONLY, ObjectWriter } from "../store/object-writer.ts";
import { readLeaf } from "./read-leaf.ts";
import type { FromWorker, ToWorker } from "./read-pool.ts";

const scope = self as unknown as WorkerScope<ToWorker, FromWorker>;
let db: Database | undefined;
let writer: ObjectWriter | undefined;
let deferredSyncs: Disposable | undefined;

/** The pool's own thread empties the log. Only if that falls this far behind does a worker stop to do it. */
const LOG_BYTES = 64 * MIB;

function open(path: string): Database {
  const opened = new Database(path);
  const { page_size } = opened.get<{ page_size: number }>("PRAGMA page_size")!;
  opened.get(`PRAGMA wal_autocheckpoint = ${LOG_BYTES / page_size}`);
  opened.get(`PRAGMA journal_size_limit = ${LOG_BYTES}`);
  deferredSyncs = opened.deferSyncs();
  return opened;
}

function answer(message: ToWorker): FromWorker {
  if (message.kind === "finish") {
    writer?.commit();
    deferredSyncs?.[Symbol.dispose]();
    db?.[Symbol.dispose]();
    return { kind: "finished" };
  }
  if (message.database) writer ??= new ObjectWriter(db = open(message.database));
  const readings = message.requests.map((request) => readLeaf(writer ?? HASH_ONLY, request));
  return { kind: "readings", readings };
}

scope.onmessage = ({ data }) => {
  try {
    scope.postMessage(answer(data));
  } catch (error) {
    const refusal = asRefusal(error);
    scope.postMessage({ kind: "failed", refusal: refusal.toJSON(), status: refusal.status });
  }
};
