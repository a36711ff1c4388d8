import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { zstdDecompressSync } from "node:zlib";
import { exists } from "../../plumbing/base/files.ts";
import { auditStore } from "../../plumbing/maintenance/audit.ts";
import { openStore } from "../../plumbing/store/store.ts";
import { storedTrees, walkTree } from "../../plumbing/store/tree.ts";
import { STREAMS } from "../../porcelain/workflows/streams.ts";
import { outcomeOf } from "./project.ts";
import { until } from "./until.ts";

export const DATABASE = ".gil/store/gil.db";

export function idOf(content) {
  return createHash("sha256").update(content).digest("hex");
}

export function storeAt(folder) {
  return openStore({ folder, source: "library" });
}

/** Runs a statement on a store's database, behind gil's back. */
export function sqlIn(stateDir, statement, ...values) {
  using db = new DatabaseSync(join(stateDir, "store", "gil.db"), { timeout: 20_000 });
  return db.prepare(statement).all(...values);
}

export function sql(project, statement, ...values) {
  return sqlIn(project.path(".gil"), statement, ...values);
}

export function isStored(project, content) {
  return sql(project, "SELECT 1 FROM objects WHERE id = unhex(?)", idOf(content)).length > 0;
}

export function assertSound(folder) {
  using store = storeAt(folder);
  assert.deepEqual(auditStore(store, STREAMS).problems, []);
}

/** Runs a plumbing command that must be refused, and returns its first line. */
export async function refusedWith(project, status, argv, stdin) {
  const { code, stdout, stderr } = await project.run(["gil", ...argv], { stdin });
  assert.deepEqual({ code, stdout }, { code: status, stdout: "" }, stderr);
  assert.match(stderr, /^gil: .+\n.+\nManual: gil help \S+\n$/);
  assert.doesNotMatch(stderr, /hit a bug/);
  return stderr.split("\n")[0];
}

let traces = 0;

/** Runs gil under strace, and adds the lines of the trace to the result. Without `-f` it follows the main thread. */
export async function traced(project, options, argv) {
  const log = join(project.outside, `trace-${traces++}`);
  const result = await project.run(["strace", "-qq", "-o", log, ...options, "gil", ...argv]);
  return { ...result, calls: Deno.readTextFileSync(log).split("\n") };
}

/** Starts gil and holds it just after the nth of some system call, until `resume` or `kill`. */
export async function pausedAt(project, call, count, argv) {
  const log = join(project.outside, `trace-${traces++}`);
  const options = ["-qq", "-o", log, "-e", `trace=${call}`, "-e", `inject=${call}:signal=STOP:when=${count}`];
  const tracer = project.spawn(["strace", ...options, "gil", ...argv]);
  let hasEnded = false;
  const ended = outcomeOf(tracer).finally(() => (hasEnded = true));
  const isStopped = () => exists(log) && /stopped by/.test(Deno.readTextFileSync(log));
  await until(() => hasEnded || isStopped());
  assert.ok(!hasEnded, `gil ended before ${call} number ${count}`);

  const pid = Number(Deno.readTextFileSync(`/proc/${tracer.pid}/task/${tracer.pid}/children`));
  async function end(signal) {
    Deno.kill(pid, signal);
    const { code, stdout, stderr } = await ended;
    return { code, stdout, stderr };
  }
  return { pid, resume: () => end("SIGCONT"), kill: () => end("SIGKILL") };
}

/** Waits until every file written so far is old enough for the stat cache to trust. */
export function untilCacheable() {
  return new Promise((resolve) => setTimeout(resolve, 40));
}

/** Every file below `.gil` in which these bytes can be found, as they are or inside a block. */
export function tracesOf(root, bytes) {
  const folder = join(root, ".gil");
  const files = readdirSync(folder, { recursive: true }).filter((path) => Deno.lstatSync(join(folder, path)).isFile);
  const found = files.filter((path) => readFileSync(join(folder, path)).includes(bytes));
  using store = storeAt(root);
  const blocks = store.db.all("SELECT id, data FROM blocks");
  return [...found, ...blocks.filter(({ data }) => zstdDecompressSync(data).includes(bytes)).map(({ id }) => id)];
}

/** What a stored tree holds, in the form of `contentsOf`. A forgotten file is `forgotten`. */
export function storedContents(store, tree) {
  return Object.fromEntries(Array.from(walkTree(storedTrees(store.objects), tree), ([path, { kind, mode, id }]) => {
    if (kind === "folder") return [path, `folder ${mode.toString(8)}`];
    if (store.objects.isForgotten(id)) return [path, "forgotten"];
    const bytes = Buffer.from(store.objects.read(id));
    return [path, kind === "link" ? `link ${bytes}` : `file ${mode.toString(8)} ${bytes.toString("base64")}`];
  }));
}
