import type { Store } from "../store/store.ts";
import type { Connection } from "./connection.ts";
import type { Job } from "./messages.ts";
import type { WorkerId } from "./pending-job.ts";
import type { Keyring, Signer } from "./signed.ts";

/** For the caller to record. A failure to do so ends every job. */
export interface Observer {
  assigned(owner: Job["owner"], worker: WorkerId): void;
  /** `worker` is given only where its signature proves who sent it. */
  refused(reason: string, worker?: WorkerId): void;
  /** Why nothing is being run, or null when that is over. */
  waiting(cause: string | null): void;
}

/** What the parts of a supervisor share. */
export interface SupervisorContext {
  readonly store: Store;
  readonly connection: Connection;
  readonly signer: Signer;
  readonly accepted: Keyring;
  /** The same for every generation of a run, so that the next one hears, and revokes, the workers of the last. */
  readonly session: string;
  readonly observer: Observer;
}
