// A scan is a race with this worker's start, so it imports none of Node's modules, which are slow to load.
import { holds } from "../system/linux-reader.ts";
import { type RecheckJob, Share } from "./recheck-job.ts";

self.addEventListener("message", (event) => new Share((event as MessageEvent<RecheckJob>).data, holds).take());
