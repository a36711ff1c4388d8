/**
 * Runs the built program with one fault put into it from outside. FAULT holds JSON:
 * - `log`: a file that gets a line for each journal write, each identity that is then synced, and each command that is
 *   let through its gate.
 * - `at`, `mode`: the write to disturb, by its name in that log, and how.
 * - `syncFails`: every sync that is made off the main thread fails.
 * - `bootId`, `clockShiftMs`: what the kernel seems to say of this boot.
 */
import { StatementSync } from "node:sqlite";

const { log, at, mode, syncFails, bootId, clockShiftMs } = JSON.parse(Deno.env.get("FAULT"));
const SQLITE_IOERR = 10;

function note(line) {
  Deno.writeTextFileSync(log, `${line}\n`, { append: true });
}

const seen = new Map();
const owners = new Map();
const identified = new Map();

/** A name that does not depend on how parallel tasks interleave, such as `process.settled left 2`. */
function nameOf(type, data) {
  if (type === "process.dispatched") owners.set(data.id, data.owner.task ?? "checks");
  const subject = `${type} ${owners.get(data.id) ?? data.id ?? "run"}`;
  seen.set(subject, (seen.get(subject) ?? 0) + 1);
  const name = `${subject} ${seen.get(subject)}`;
  if (type === "process.identified") identified.set(data.identity.pid, name);
  return name;
}

function die() {
  Deno.kill(Deno.pid, "SIGKILL");
}

function fail() {
  throw Object.assign(new Error("disk I/O error"), { errcode: SQLITE_IOERR });
}

const MODES = {
  "killed before": () => die(),
  "killed after": (commit) => die(commit()),
  "failed and lost": () => fail(),
  "failed but kept": (commit) => fail(commit()),
};

const { run, all } = StatementSync.prototype;
const unsynced = [];
let pending;

StatementSync.prototype.run = function (...values) {
  if (this.sourceSQL.startsWith("INSERT INTO events")) pending ??= nameOf(values[5], JSON.parse(values[9]));
  return run.apply(this, values);
};

StatementSync.prototype.all = function (...values) {
  const perform = () => all.apply(this, values);
  if (this.sourceSQL !== "COMMIT" || !pending) return perform();
  const name = pending;
  pending = undefined;
  if (name === at) {
    note(`fault ${name}`);
    MODES[mode](perform);
  }
  const result = perform();
  note(`wrote ${name}`);
  if (name.startsWith("process.identified")) unsynced.push(name);
  return result;
};

const { syncData } = Deno.FsFile.prototype;
Deno.FsFile.prototype.syncData = async function () {
  const names = unsynced.splice(0);
  if (syncFails) throw new Error("Input/output error (os error 5)");
  await syncData.call(this);
  for (const name of names) note(`synced ${name}`);
};

// The only thing that gil writes to a process is what opens its gate. The sandbox's init is that process's one child.
const { spawn } = Deno.Command.prototype;
Deno.Command.prototype.spawn = function () {
  const child = spawn.call(this);
  const { pid, stdin } = child;
  stdin.getWriter = () => {
    note(`released ${identified.get(parseInt(Deno.readTextFileSync(`/proc/${pid}/task/${pid}/children`)))}`);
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
