import { join } from "node:path";
import * as library from "../../porcelain/mod.ts";
import { Machine, NatsServer, TcpProxy } from "../support/workers.ts";
import { GIL, printRow, run, timed } from "./measure.ts";

const WORKERS = 8;
const WAITING_TASKS = 64;
const [FEW_TASKS, MANY_TASKS] = [50, 550];

function graphOf(count, script) {
  const tasks = Array.from({ length: count }, (_, index) => ({
    id: `t${index}`,
    writablePaths: [`out/${index}`],
    attempts: [["sh", "-c", `${script}; mkdir out; echo ${crypto.randomUUID()} > out/${index}`]],
  }));
  return { writablePaths: ["out"], writer: { kind: "command-dag", maxConcurrentTasks: 2 * WORKERS, tasks } };
}

/** A server of its own, and workers that trust this user. */
class Fleet {
  #resources = new AsyncDisposableStack();
  #keys = [];

  static async for(folder) {
    const fleet = new Fleet();
    fleet.folder = folder;
    fleet.server = fleet.#resources.use(await NatsServer.start());
    fleet.proxy = fleet.#resources.use(await TcpProxy.start(fleet.server));
    return fleet;
  }

  async growTo(count) {
    const trusted = [await run(this.folder, [GIL, "key"])];
    while (this.#keys.length < count) {
      const machine = this.#resources.use(await Machine.called(`w${this.#keys.length}`));
      this.#keys.push((await machine.serve(this.server, trusted)).key);
    }
  }

  /** Plans a run, and gives the function that starts it. */
  async planned(terms, { url = this.server.url, prefix = [] } = {}) {
    const checks = [{ claimId: "trivial", argv: ["true"] }];
    const contract = JSON.stringify({
      runId: crypto.randomUUID(),
      goal: "Be timed",
      checks,
      workerKeys: this.#keys,
      ...terms,
    });
    const { contractDigest } = await library.planRun(this.folder, contract);
    const argv = [...prefix, GIL, "run", "start", "--contract", "-", "--approve", contractDigest, "--workers", url];
    return () => run(this.folder, argv, { stdin: contract });
  }

  [Symbol.asyncDispose]() {
    return this.#resources.disposeAsync();
  }
}

async function waitingTime(fleet, workers) {
  await fleet.growTo(workers);
  await (await fleet.planned(graphOf(workers, "sleep 0.5")))();
  return await timed(await fleet.planned(graphOf(WAITING_TASKS, "sleep 1")));
}

async function processorTime(fleet, count, file) {
  const prefix = ["/usr/bin/time", "--format=%U %S", `--output=${file}`];
  await (await fleet.planned(graphOf(count, "true"), { prefix }))();
  const [user, system] = Deno.readTextFileSync(file).split(" ").map(Number);
  return 1000 * (user + system);
}

export async function benchWorkers(scratch) {
  const folder = join(scratch, "workers");
  Deno.mkdirSync(folder);
  Deno.writeTextFileSync(join(folder, "README"), "A project\n");
  await using fleet = await Fleet.for(folder);

  const peer = await waitingTime(fleet, 1);
  const gil = await waitingTime(fleet, WORKERS);
  printRow(`${WAITING_TASKS} tasks that wait 1 s, on ${WORKERS} workers`, { gil, peer }, "1 worker", { atLeast: 7 });

  // The difference leaves out the cost of starting. The ratio is how many workers such tasks would let it keep busy.
  const few = await processorTime(fleet, FEW_TASKS, join(scratch, "time"));
  const many = await processorTime(fleet, MANY_TASKS, join(scratch, "time"));
  const perTask = (many - few) / (MANY_TASKS - FEW_TASKS);
  printRow("The supervisor's processor time for each task on workers", { gil: perTask, peer: 1000 }, "a task of");
}

/** The file that lies deepest, so that the most folders change with it. */
async function deepestFile(folder) {
  const paths =
    (await run(folder, ["find", ".", "-name", ".?*", "-prune", "-o", "-type", "f", "-name", "*.c", "-print"])).trim()
      .split("\n");
  return paths.reduce((deepest, path) => (path.split("/").length > deepest.split("/").length ? path : deepest));
}

/** Counts every byte that passes between the supervisor and the server, in either direction. */
export async function benchTransfer(size, folder) {
  await using fleet = await Fleet.for(folder);
  await fleet.growTo(1);
  const { proxy } = fleet;
  async function kilobytesSent() {
    const before = proxy.toServer + proxy.fromServer;
    await (await fleet.planned({ writablePaths: ["out"], writer: ["sh", "-c", "echo done > out"] }, proxy))();
    return (proxy.toServer + proxy.fromServer - before) / 1000;
  }

  const first = await kilobytesSent();
  Deno.writeTextFileSync(join(folder, await deepestFile(folder)), "/* edited */\n", { append: true });
  const gil = await kilobytesSent();
  const work = `Sent to a worker by a second run after a one-file edit, ${size}`;
  printRow(work, { gil, peer: first }, "the first run", { unit: "kB" });
  printRow(work, { gil, peer: 1000 }, "the bound", { unit: "kB", ...(size === "large" && { atLeast: 1 }) });
}
