import type { TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import { execute, type Executed, type ProcessRequest } from "./execute.ts";
import type { Environment } from "./policy/environment.ts";
import type { Standby } from "./standby.ts";
import type { Site } from "./start.ts";
import { Clearing } from "./workspace/clearing.ts";
import { KeptMirror } from "./workspace/kept-mirror.ts";
import { withOneSettingsFolder } from "./workspace/settings-folder.ts";

/** A run with fewer processes would spend more on the preparation than it saved. */
const WORTH_PREPARING_AT = 5;

export interface Workload {
  /** How many processes are sure to be wanted, if all goes well. More may come. */
  readonly expected: number;
  /** Its owner disposes of it before the executor. */
  readonly standby?: Standby;
  /** For a caller that has had it looked over ahead. The executor disposes of it, and the caller may too. */
  readonly mirror?: KeptMirror;
}

/** Where processes run: an input tree and a command go in, and a receipt and an output tree come out. */
export type Executor = (request: ProcessRequest) => Promise<Executed>;

/** Runs any number of processes on this machine, over one copy of the project that is validated once. */
export function localExecutor(
  store: Store,
  environment: Environment,
  { expected, standby, mirror = new KeptMirror(store) }: Workload,
): { execute: Executor } & Disposable {
  const clearing = new Clearing(store);
  let site: Site = { borrowMirror: (tree: TreeId) => mirror.borrow(tree), clearing };
  let workspace: ProcessRequest["workspace"];
  const prepareAt = expected >= WORTH_PREPARING_AT ? 1 : WORTH_PREPARING_AT;
  let count = 0;
  return {
    async execute(request: ProcessRequest): Promise<Executed> {
      if (++count === prepareAt) site = { ...site, mounts: withOneSettingsFolder(store, environment.mounts) };
      const receipt = await execute(store, environment, { workspace, ...request }, site, standby);
      // Having found that an overlay will not do, there is no point in trying one for each process.
      if (receipt.sandbox === "copy") workspace = "copy";
      return receipt;
    },
    [Symbol.dispose](): void {
      clearing[Symbol.dispose]();
      mirror[Symbol.dispose]();
    },
  };
}
