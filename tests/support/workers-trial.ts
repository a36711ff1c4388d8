import assert from "node:assert/strict";
import type { Receipt } from "../../plumbing/evidence/receipt.ts";
import type { Envelope, InspectedRun, RunLog } from "../../porcelain/mod.ts";
import { approved, checkOf, type ContractFields, gilRun, graph, type Task, task, verified } from "./runs.ts";
import { until } from "./until.ts";
import {
  type BackgroundProcess,
  journaled,
  Latches,
  Machine,
  NatsServer,
  running,
  stateOf,
  type Supervisor,
  supervisor,
} from "./workers.ts";

const STAGES = ["start", "worker", "network", "server", "supervisor"];
const NAMES = ["a", "b", "c"];

/** Chains side by side, in which each task sums its parents' output. Each stage begins at a latch, after all of the last. */
function stagedTasks(count: number, width: number, latches: Latches): Task[] {
  const perStage = count / STAGES.length;
  return Array.from({ length: count }, (_, index) => {
    const start = index - index % perStage;
    const isFirst = index - start < width;
    const parents = isFirst ? Array.from({ length: width }, (_, back) => start - 1 - back) : [index - width];
    const dependsOn = parents.filter((parent) => parent >= 0).map((parent) => `t${parent}`);
    const wait = isFirst ? latches.waitAt(STAGES[start / perStage]) : "true";
    return task(
      `t${index}`,
      dependsOn,
      `${wait}; { echo ${index}; cat in.txt ${dependsOn.join(" ")}; } | cksum >> t${index}`,
    );
  });
}

/** A server, a supervisor, and three workers, each in a network namespace and with a store of its own. */
export class Trial {
  #resources = new AsyncDisposableStack();
  server!: NatsServer;
  user!: Supervisor;
  latches!: Latches;
  machines!: Machine[];
  tasks!: Task[];
  fields!: ContractFields;
  /** Set by `start`. */
  run!: BackgroundProcess;
  local?: InspectedRun;

  static async of({ count, width, ackWaitMs }: { count: number; width: number; ackWaitMs?: number }): Promise<Trial> {
    const trial = new Trial();
    const keep = trial.#resources.use.bind(trial.#resources);
    trial.server = keep(await NatsServer.start({ ackWaitMs }));
    trial.user = keep(await supervisor({ "in.txt": "seed\n" }));
    trial.latches = keep(new Latches(...STAGES));
    trial.machines = await Promise.all(NAMES.map(async (name) => trial.serve(keep(await Machine.called(name)))));
    trial.tasks = stagedTasks(count, width, trial.latches);
    trial.fields = {
      ...graph(trial.tasks, width),
      checks: [checkOf(`test $(cat t* | wc -l) = ${count}`)],
      mounts: [trial.latches.folder],
      workerKeys: trial.machines.map(({ key }) => key),
    };
    return trial;
  }

  serve(machine: Machine): Promise<Machine> {
    return machine.serveApart(this.server, [this.user.key], { flags: ["--mount", this.latches.folder] });
  }

  async start(runId: string): Promise<void> {
    const words = await approved(this.user, { ...this.fields, runId });
    this.run = this.#resources.use(running(this.user, [...words, "--workers", this.server.url]));
  }

  async killAndRecoverSupervisor(runId: string, meanwhile?: () => unknown): Promise<void> {
    await this.run.stop();
    const { execution, command } = await gilRun(this.user, ["inspect", runId]);
    assert.equal(execution, "paused");
    await meanwhile?.();
    this.run = this.#resources.use(running(this.user, command!.split(" ").slice(2)));
  }

  /** Each fault strikes while every worker is in the middle of a task. Resolves to how long the lost tasks took to move. */
  async runWithFaults(runId: string): Promise<{ afterKillMs: number; afterCutMs: number }> {
    const { latches, machines: [a, b], server, user } = this;
    const untilAllAt = (stage: string) => latches.untilWaiting(stage, NAMES.length);
    async function handOver(machine: Machine, stage: string, strike: () => unknown): Promise<number> {
      await untilAllAt(stage);
      const { task } = machine.events("started").at(-1)!.owner;
      const struckAt = Date.now();
      await strike();
      latches.open(stage);
      await until(() => journaled(user, "task.succeeded").some(({ id }) => id === task));
      const last = journaled(user, "worker.assigned").findLast((event) => event.task === task)!;
      assert.notEqual(last.worker.name, machine.name);
      return last.at - struckAt;
    }

    await this.start(runId);
    await untilAllAt("start");
    for (const shown of [await user.sh(`gil run inspect ${runId}`), await user.sh("gil monitor --html")]) {
      const names = Array.from(shown.matchAll(/running\W+on (\w+)/gi), ([, name]) => name);
      assert.deepEqual(new Set(names), new Set(NAMES));
    }
    latches.open("start");

    const afterKillMs = await handOver(a, "worker", () => a.worker.stop());
    await this.serve(a);

    const afterCutMs = await handOver(b, "network", () => b.proxy!.disconnect());
    b.proxy!.reconnect();
    await until(() =>
      journaled(user, "worker.refused").some(({ reason, worker }) => /late/.test(reason) && worker?.name === "b")
    );

    await untilAllAt("server");
    await server.halt();
    latches.open("server");
    await server.resume();

    await untilAllAt("supervisor");
    await this.killAndRecoverSupervisor(runId, () => latches.untilWaiting("supervisor", 0));
    latches.open("supervisor");
    return { afterKillMs, afterCutMs };
  }

  /** Waits for the run, and compares it with the same contract run on this machine alone. */
  async assertSameAsLocal(runId: string): Promise<InspectedRun> {
    const { user, fields } = this;
    const state = await stateOf(this.run);
    assert.equal(state.verification, "verified", JSON.stringify(state));
    this.local ??= await verified(user, { ...fields, runId: "local" });
    assert.equal(state.candidateDigest, this.local.candidateDigest);

    const committed = journaled(user, "task.succeeded").filter(({ stream }) => stream === `run/${runId}`);
    assert.deepEqual(committed.map(({ id }) => id).sort(), this.tasks.map(({ id }) => id).sort());
    const { logs } = await gilRun<{ logs: RunLog[] }>(user, ["logs", runId]);
    const { payload } = await gilRun<Envelope>(user, ["evidence", runId]);
    const signed: Receipt[] = JSON.parse(atob(payload)).predicate.receipts;
    const receipts = [...logs.flatMap(({ receipt }) => receipt ?? []), ...signed];
    assert.ok(receipts.length > committed.length && receipts.every(({ worker }) => NAMES.includes(worker!.name)));
    await user.sh("gil fsck");
    return state;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#resources.disposeAsync();
  }
}
