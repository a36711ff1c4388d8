import type { WorkerScope } from "../base/threads.ts";
import { joinElection } from "./election.ts";
import type { FromWatcher, ToWatcher } from "./messages.ts";

const scope = self as unknown as WorkerScope<ToWatcher, FromWatcher>;
const stop = new AbortController();

scope.onmessage = async ({ data }) => {
  if (data === "stop") return stop.abort();
  await joinElection(data, (message) => scope.postMessage(message), stop.signal);
  scope.postMessage("stopped");
};
