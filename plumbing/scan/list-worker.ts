// A scan is a race with this worker's start, so it imports none of Node's modules, which are slow to load.
import { matches } from "../system/linux-reader.ts";
import { type RecheckJob, RecheckRunner } from "./recheck-job.ts";

self.addEventListener(
  "message",
  (event) => new RecheckRunner((event as MessageEvent<RecheckJob>).data, matches).take(),
);
