import { asRefusal } from "../cli/failure.ts";
import { Database } from "../store/database.ts";
import { HASH_ONLY, ObjectWriter } from "../store/object-writer.ts";
import { readLeaf } from "./read-leaf.ts";
import type { FromWorker, ToWorker } from "./read-pool.ts";

interface WorkerScope {
  onmessage(event: MessageEvent<ToWorker>): void;
  postMessage(message: FromWorker): void;
}

const scope = self as unknown as WorkerScope;
let db: Database | undefined;
let writer: ObjectWriter | undefined;

function answer(message: ToWorker): FromWorker {
  if (message.kind === "finish") {
    writer?.commit();
    db?.[Symbol.dispose]();
    return { kind: "finished" };
  }
  if (message.database) writer ??= new ObjectWriter(db = new Database(message.database));
  return { kind: "readings", readings: message.requests.map((request) => readLeaf(writer ?? HASH_ONLY, request)) };
}

scope.onmessage = ({ data }) => {
  try {
    scope.postMessage(answer(data));
  } catch (error) {
    const refusal = asRefusal(error);
    scope.postMessage({ kind: "failed", refusal: refusal.toJSON(), status: refusal.status });
  }
};
