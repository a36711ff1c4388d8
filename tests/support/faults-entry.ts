/** Runs the built program with one fault put into it from outside. The variable FAULT holds a `Fault` and its `log`. */
import { COMMIT_HOOK, type CommitHook } from "../../plumbing/journal/commit-hook.ts";
import type { JournalEvent } from "../../plumbing/journal/stream.ts";

export type FaultMode = "killed before" | "killed after" | "failed and lost" | "failed but kept";

export interface Fault {
  /** The journal write to disturb, by its name in the log. */
  readonly at?: string;
  readonly mode?: FaultMode;
  /** What the kernel seems to say of this boot. */
  readonly bootId?: string;
  readonly clockShiftMs?: number;
}

interface Settings extends Fault {
  /** A file that gets a line for each journal write, and for each command that is let through its gate. */
  readonly log: string;
}

/** The keys that say whom an event is about. */
interface Subject {
  readonly id?: string;
  readonly owner?: { readonly task: string | null };
  readonly identity?: { readonly pid: number };
}

const { log, at, mode, bootId, clockShiftMs }: Settings = JSON.parse(Deno.env.get("FAULT")!);
const SQLITE_IOERR = 10;

function note(line: string): void {
  Deno.writeTextFileSync(log, `${line}\n`, { append: true });
}

const counts = new Map<string, number>();
const taskOfProcess = new Map<string, string>();
const identifiedAs = new Map<number, string>();

/** A name that does not depend on how parallel tasks interleave, such as `process.settled left 2`. */
function nameOf({ type, data }: JournalEvent): string {
  const { id = "run", owner, identity } = data as Subject;
  if (type === "process.dispatched") taskOfProcess.set(id, owner?.task ?? "checks");
  const subject = `${type} ${taskOfProcess.get(id) ?? id}`;
  const count = (counts.get(subject) ?? 0) + 1;
  counts.set(subject, count);
  const name = `${subject} ${count}`;
  if (identity) identifiedAs.set(identity.pid, name);
  return name;
}

function inject(mode: FaultMode, commit: () => void): never {
  if (mode === "killed after" || mode === "failed but kept") commit();
  if (mode.startsWith("killed")) Deno.kill(Deno.pid, "SIGKILL");
  throw Object.assign(new Error("disk I/O error"), { errcode: SQLITE_IOERR });
}

const hook: CommitHook = ([first], commit) => {
  const name = nameOf(first);
  if (name === at) {
    note(`fault ${name}`);
    inject(mode!, commit);
  }
  commit();
  note(`wrote ${name}`);
};
Object.assign(globalThis, { [COMMIT_HOOK]: hook });

// The only thing that gil writes to a process is what opens its gate. The sandbox's init is that process's one child.
const { spawn } = Deno.Command.prototype;
Deno.Command.prototype.spawn = function (): Deno.ChildProcess {
  const child = spawn.call(this);
  const { pid, stdin } = child;
  stdin.getWriter = () => {
    const init = parseInt(Deno.readTextFileSync(`/proc/${pid}/task/${pid}/children`));
    note(`released ${identifiedAs.get(init)}`);
    return new WritableStreamDefaultWriter(stdin);
  };
  return child;
};

const { readTextFileSync } = Deno;
Deno.readTextFileSync = (path) => {
  if (bootId && path === "/proc/sys/kernel/random/boot_id") return bootId;
  const text = readTextFileSync(path);
  return clockShiftMs && path === "/proc/uptime" ? String(parseFloat(text) + clockShiftMs / 1000) : text;
};

await import(new URL("../../dist/lib/gil/main.js", import.meta.url).href);
