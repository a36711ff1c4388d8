import type { FromWatcher, ToWatcher } from "../watch/messages.ts";
import { takePart } from "../watch/take-part.ts";
import type { WorkerScope } from "./start-worker.ts";

const scope = self as unknown as WorkerScope<ToWatcher, FromWatcher>;
const stop = new AbortController();

scope.onmessage = async ({ data }) => {
  if (data === "stop") return stop.abort();
  await takePart(data, (message) => scope.postMessage(message), stop.signal);
  scope.postMessage("stopped");
};
