import { dirname, join } from "node:path";
import { causeOf } from "../../base/failure.ts";
import { exists, ifPossible, isWithin, namesIn } from "../../base/files.ts";
import { type Refusal, refusal } from "../../base/refusal.ts";

const PREFIX = "gil-";

export interface ResourceLimits {
  readonly maxMemoryBytes?: number;
  readonly maxProcesses?: number;
}

/** A cgroup v2 that bounds everything started through its launcher, together. */
export interface ControlGroup extends Disposable {
  /** Put before a command, this moves the process into the group and then becomes the command. */
  readonly launcher: readonly string[];
}

function read(folder: string, name: string): string {
  return ifPossible(() => Deno.readTextFileSync(join(folder, name))) ?? "";
}

function unenforceable(cause: string): Refusal {
  return refusal(
    "no-limits",
    `budget.maxMemoryBytes and budget.maxProcesses cannot be enforced here, so nothing was run: ${cause}.`,
    "Remove them from the contract, or start gil in a delegated cgroup v2: systemd-run --user --scope gil run ...",
  );
}

/** A group that holds processes cannot hand controllers down, so the new one usually goes beside gil's own. */
function delegatingParent(controllers: readonly string[]): string {
  const mount = /^\S+ (\S+) cgroup2 /m.exec(read("/proc/self", "mounts"))?.[1];
  const own = /^0::(.*)$/m.exec(read("/proc/self", "cgroup"))?.[1];
  if (!mount || !own) throw unenforceable("this system has no cgroup v2");

  const parent = [join(mount, own), dirname(join(mount, own))].filter((folder) => isWithin(mount, folder)).find(
    (folder) => {
      const enabled = read(folder, "cgroup.subtree_control").trim().split(" ");
      return controllers.every((name) => enabled.includes(name));
    },
  );
  if (!parent) {
    throw unenforceable(`cgroup v2 does not delegate the ${controllers.join(" and ")} controller to this process`);
  }
  return parent;
}

/** Undefined when no limit is asked for. A limit that cannot be enforced is refused, never ignored. */
export function createControlGroup({ maxMemoryBytes, maxProcesses }: ResourceLimits): ControlGroup | undefined {
  const limits = Object.entries({ memory: maxMemoryBytes, pids: maxProcesses }).filter(([, limit]) =>
    limit !== undefined
  );
  if (limits.length === 0) return undefined;
  const parent = delegatingParent(limits.map(([controller]) => controller));
  const remove = (folder: string): void => ifPossible(() => Deno.removeSync(folder));

  // The kernel refuses to remove a group that still has processes, so this takes only what dead owners left.
  for (const name of namesIn(parent).filter((name) => name.startsWith(PREFIX))) {
    if (!exists(`/proc/${parseInt(name.slice(PREFIX.length))}`)) remove(join(parent, name));
  }

  const folder = join(parent, `${PREFIX}${Deno.pid}-${crypto.randomUUID()}`);
  const launcher = ["/bin/sh", "-c", 'echo $$ > "$0" && exec "$@"', join(folder, "cgroup.procs")];
  try {
    Deno.mkdirSync(folder);
    for (const [controller, limit] of limits) Deno.writeTextFileSync(join(folder, `${controller}.max`), String(limit));
    // Otherwise memory above the limit would only be moved to swap.
    if (exists(join(folder, "memory.swap.max")) && maxMemoryBytes) {
      Deno.writeTextFileSync(join(folder, "memory.swap.max"), "0");
    }
    const trial = new Deno.Command(launcher[0], { args: [...launcher.slice(1), "true"] }).outputSync();
    if (!trial.success) throw new Error("a process cannot be moved into it");
  } catch (error) {
    remove(folder);
    throw unenforceable(`a cgroup cannot be made in ${parent} (${causeOf(error)})`);
  }
  return { launcher, [Symbol.dispose]: () => remove(folder) };
}
