import type { FromWatcher, ToWatcher } from "../watch/messages.ts";
import { takePart } from "../watch/take-part.ts";

interface WorkerScope {
  onmessage(event: MessageEvent<ToWatcher>): void;
  postMessage(message: FromWatcher): void;
}

const scope = self as unknown as WorkerScope;
const stop = new AbortController();

scope.onmessage = async ({ data }) => {
  if (data === "stop") return stop.abort();
  await takePart(data, (message) => scope.postMessage(message), stop.signal);
  scope.postMessage("stopped");
};
