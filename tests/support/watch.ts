import assert from "node:assert/strict";
import { sleep } from "../../plumbing/base/async.ts";
import { ifPossible } from "../../plumbing/base/files.ts";
import { scanFolder, scannedTrees, type Snapshot } from "../../plumbing/scan/scan.ts";
import { walkTree } from "../../plumbing/store/tree.ts";
import { type WatcherClient, withWatcher } from "../../plumbing/watch/client.ts";
import { askForTree } from "../../plumbing/watch/current-tree.ts";
import type { Coverage, Role } from "../../plumbing/watch/messages.ts";
import { type Address, addressOf } from "../../plumbing/watch/socket-address.ts";
import type { Outcome, Project } from "./project.ts";
import { storeAt } from "./store.ts";
import { until } from "./until.ts";

const PATIENCE_MS = 60_000;

/** Talks to the project's watcher, however long one takes to be there. It never falls back on a scan. */
export async function talkTo<Result>(
  root: string,
  talk: (watcher: WatcherClient) => Promise<Result | undefined>,
): Promise<Result> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(10)) {
    const result = await withWatcher(root, talk, PATIENCE_MS);
    if (result !== undefined) return result;
  }
  assert.fail("No watcher answered.");
}

export function coverageOf(root: string): Promise<Coverage> {
  return talkTo(root, (watcher) => watcher.ask("coverage"));
}

/** Requires the watcher's own answer to be what a scan with no cache finds. */
export async function assertCurrent(root: string): Promise<void> {
  using store = storeAt(root);
  const watched = await talkTo(root, (watcher) => askForTree(store, watcher));
  const shown = (snapshot: Snapshot) => ({
    ...snapshot,
    records: null,
    unstored: null,
    nodes: [...walkTree(scannedTrees(snapshot, store), snapshot.tree)],
  });
  assert.deepEqual(shown(watched), shown(await scanFolder(root)));
}

type Ended = Pick<Outcome, "code" | "stderr">;

interface WatchProcess extends AsyncDisposable {
  readonly pid: number;
  readonly address: Address | undefined;
  roles(): Role["role"][];
  end(signal?: Deno.Signal): Promise<Ended>;
  /** Returns once the process has stopped. */
  suspend(): Promise<void>;
  resume(): void;
}

/** `gil watch` as a process, once it has said its role. */
export async function startWatch(
  project: Project,
  flags: readonly string[] = [],
  folder = project.root,
): Promise<WatchProcess> {
  const child = project.spawn(["gil", "-C", folder, "watch", "--json", ...flags]);
  let printed = "";
  let hasEnded = false;
  const errors = new Response(child.stderr).text();
  const read = child.stdout.pipeThrough(new TextDecoderStream()).pipeTo(
    new WritableStream({ write: (text) => void (printed += text) }),
  );
  const ended = Promise.all([child.status, errors, read, child.stdin.close()]).finally(() => (hasEnded = true));
  const roles = () => printed.split("\n").slice(0, -1).map((line) => JSON.parse(line).role);
  await until(() => hasEnded || roles().length > 0);
  const address = addressOf(folder);

  async function end(signal?: Deno.Signal): Promise<Ended> {
    for (const each of signal ? [signal, "SIGCONT" as const] : []) ifPossible(() => child.kill(each));
    const [{ code }, stderr] = await ended;
    return { code, stderr };
  }
  return {
    pid: child.pid,
    address,
    roles,
    end,
    async suspend() {
      child.kill("SIGSTOP");
      const states = () =>
        Array.from(
          Deno.readDirSync(`/proc/${child.pid}/task`),
          ({ name }) => Deno.readTextFileSync(`/proc/${child.pid}/task/${name}/stat`),
        );
      await until(() => ifPossible(states)?.every((state) => state.includes(") T ")));
    },
    resume: () => child.kill("SIGCONT"),
    [Symbol.asyncDispose]: async () => void await end("SIGTERM"),
  };
}

/** Raises more events in the folder than a queue holds, and changes nothing in it. */
export function flood(folder: string): void {
  const size = Number(Deno.readTextFileSync("/proc/sys/fs/inotify/max_queued_events"));
  const [one, other] = [`${folder}/flood-1`, `${folder}/flood-2`];
  Deno.writeTextFileSync(one, "");
  for (let events = 0; events <= size; events += 4) {
    Deno.renameSync(one, other);
    Deno.renameSync(other, one);
  }
  Deno.removeSync(one);
}
