import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { ifPossible } from "../../plumbing/base/files.ts";
import { publicKeyOf } from "../../plumbing/evidence/signing-key.ts";
import { openEvidence } from "../../plumbing/evidence/verify.ts";
import { readEvents } from "../../plumbing/journal/read.ts";
import { auditStore } from "../../plumbing/maintenance/audit.ts";
import { hasStore, Store } from "../../plumbing/store/store.ts";
import { planRun } from "../../porcelain/mod.ts";
import { STREAMS } from "../../porcelain/workflows/streams.ts";
import { outcomeOf, Project, REPOSITORY } from "./project.ts";
import { BWRAP, processesWith } from "./sandbox.ts";
import { sqlIn } from "./store.ts";
import { until } from "./until.ts";

const ENTRY = join(import.meta.dirname, "faults-entry.ts");
const LATCHES = ["writer", "left", "right", "check"];

export function shell(script) {
  return ["/bin/sh", "-ec", script];
}

/** A shell command that waits for as long as the test holds the latch of this name. */
export function waitAt(latch) {
  return `flock --shared "$LATCHES/${latch}" true`;
}

export function task(id, scripts, dependsOn = []) {
  return { id, dependsOn, writablePaths: [`${id}.txt`], attempts: [scripts].flat().map(shell) };
}

export function graph(...tasks) {
  return { kind: "command-dag", maxConcurrentTasks: 2, tasks };
}

export const LEFT = task("left", `${waitAt("left")}; cat in.txt > left.txt`);
export const RIGHT = task("right", `${waitAt("right")}; printf ' world' > right.txt`);
export const OUT = task("out", "cat left.txt right.txt > out.txt", ["left", "right"]);

/** Each appends, so that one which was run again over its own partial output fails the check. */
export const WRITERS = {
  "command": shell(`cat in.txt >> out.txt; ${waitAt("writer")}; printf ' world' >> out.txt`),
  "scripted-agent": {
    kind: "scripted-agent",
    steps: [shell("cat in.txt >> out.txt"), shell(`${waitAt("writer")}; printf ' world' >> out.txt`)],
    maxRequests: 5,
  },
  "command-dag": graph(LEFT, RIGHT, OUT),
};

/** A project with a contract for the run `r`, and the means to stop that run at any point. */
export class Rig extends Project {
  latches = join(this.outside, "latches");
  keyFile = join(this.home, ".local/state/gil/signing-key.pem");
  #held = new Map();
  #children = [];
  #logs = 0;

  /** With `isApart`, the run is kept under `--state-dir` and commands are given from outside the project. */
  constructor(writer = WRITERS.command, { isApart = false, files = {}, ...terms } = {}) {
    super();
    this.write({
      "in.txt": "hello",
      ...files,
      ...Object.fromEntries(LATCHES.map((name) => [`../latches/${name}`, ""])),
    });
    // Whatever else is on PATH is part of a run's environment, and could change while a test is running.
    this.env.PATH = [...new Set([join(REPOSITORY, "dist", "bin"), dirname(BWRAP), "/usr/bin", "/bin"])].join(":");
    this.workspace = this.root;
    this.stateDir = isApart ? join(this.outside, "the state") : this.path(".gil");
    this.stateFlags = isApart ? ["--state-dir", this.stateDir] : [];
    if (isApart) Deno.mkdirSync(this.root = join(this.outside, "elsewhere"));
    this.contract = {
      runId: "r",
      goal: "Greet the world",
      workspace: { root: this.workspace },
      writablePaths: ["left.txt", "right.txt", "out.txt"],
      writer,
      checks: [{ claimId: "greets", argv: shell(`${waitAt("check")}; cat out.txt`), stdout: "hello world" }],
      mounts: [this.latches],
      env: [`LATCHES=${this.latches}`],
      ...terms,
    };
  }

  /** Writes the contract with these changes, and returns the flags that approve it. */
  async approval(changes = {}) {
    const [file, contract] = [join(this.outside, "contract.json"), { ...this.contract, ...changes }];
    Deno.writeTextFileSync(file, JSON.stringify(contract));
    const { contractDigest } = await planRun(this.root, contract, { stateDir: this.stateDir });
    return ["--contract", file, "--approve", contractDigest];
  }

  async startWords() {
    return ["start", ...await this.approval()];
  }

  argvOf(words) {
    return ["run", ...words, ...this.stateFlags, "--json"];
  }

  /** Starts `gil run WORDS` with a fault, as `faults-entry.ts` describes it. */
  launch(words, fault = {}) {
    const log = join(this.outside, `log-${this.#logs++}`);
    const deno = [Deno.execPath(), "run", "--allow-all", "--no-config", "--no-lock", "--quiet", ENTRY];
    const env = { FAULT: JSON.stringify({ log, ...fault }), DENO_NO_UPDATE_CHECK: "1" };
    const child = this.spawn([...deno, ...this.argvOf(words)], { env });
    this.#children.push(child);
    const launched = {
      child,
      hasEnded: false,
      ended: outcomeOf(child).finally(() => (launched.hasEnded = true)),
      lines: () => ifPossible(() => Deno.readTextFileSync(log).trimEnd().split("\n")) ?? [],
    };
    return launched;
  }

  /** Starts a command, and returns once a process is waiting at each of these latches. */
  async launchUntil(latches, words, fault) {
    latches.forEach((name) => this.hold(name));
    const launched = this.launch(words ?? await this.startWords(), fault);
    await until(() => launched.hasEnded || latches.every((name) => this.isWaitingAt(name)));
    if (launched.hasEnded) assert.fail(`It ended first: ${JSON.stringify(await launched.ended)}`);
    return launched;
  }

  /** Kills the supervisor while a process is waiting at each of these latches. */
  async crashAt(latches, words, fault) {
    const { child, ended } = await this.launchUntil(latches, words, fault);
    child.kill("SIGKILL");
    await ended;
    await this.untilNoProcess();
    this.release();
  }

  hold(name) {
    if (this.#held.has(name)) return;
    this.#held.set(name, Deno.openSync(join(this.latches, name)));
    this.#held.get(name).lockSync(true);
  }

  release(names = [...this.#held.keys()]) {
    for (const name of names) {
      this.#held.get(name).close();
      this.#held.delete(name);
    }
  }

  isWaitingAt(name) {
    return processesWith(join(this.latches, name)).some(([program]) => program === "flock");
  }

  /** bubblewrap's arguments name the latches too. While they are held, a survivor would stay for ever. */
  untilNoProcess() {
    return until(() => processesWith(this.latches).length === 0);
  }

  /** The state that `gil run WORDS` prints, with its exit status. */
  async state(...words) {
    const { code, stdout, stderr } = await this.run(["gil", ...this.argvOf(words)]);
    assert.equal(stderr, "", `gil run ${words.join(" ")}`);
    return { ...JSON.parse(stdout), status: code };
  }

  async start(...flags) {
    return await this.state(...await this.startWords(), ...flags);
  }

  /** The refusal of `gil run WORDS`, which must leave the journal as it was. */
  async refusal(...words) {
    const journal = () => this.sql("SELECT * FROM events");
    const before = journal();
    const { code, stdout, stderr } = await this.run(["gil", ...this.argvOf(words)]);
    assert.equal(stdout, "", `gil run ${words.join(" ")} was not refused`);
    assert.deepEqual(journal(), before);
    return { ...JSON.parse(stderr).error, status: code };
  }

  /** Runs the command at the end of a hint, as printed. It must exit 0. */
  async follow(hint) {
    return JSON.parse(await this.sh(`${hint.slice(hint.lastIndexOf("gil run "))} --json`));
  }

  /** Runs the command that `inspect` prints, which must end in a verified run. */
  async finish(runId = "r") {
    const finished = await this.follow((await this.state("inspect", runId)).command);
    this.assertVerified(finished);
    return finished;
  }

  /** The run says that it is verified, and the user's key has signed that of its candidate. */
  assertVerified({ runId, execution, verification, candidateDigest }) {
    assert.deepEqual([execution, verification], ["succeeded", "verified"]);
    using store = this.store();
    const [{ data }] = readEvents(store, { stream: `run/${runId}`, type: "run.judged" });
    const key = publicKeyOf(Deno.readTextFileSync(this.keyFile));
    const { predicate, subject } = openEvidence(new TextDecoder().decode(store.objects.read(data.evidence)), key);
    assert.equal(predicate.verdict, "passed");
    assert.equal(subject[0].digest.gilTree, candidateDigest);
    assert.deepEqual(auditStore(store, STREAMS).problems, []);
  }

  store() {
    return new Store(this.workspace, { folder: this.root, source: "library" }, this.stateDir);
  }

  /** Runs a statement on the run's database, behind gil's back. */
  sql(statement, ...values) {
    return hasStore(this.stateDir) ? sqlIn(this.stateDir, statement, ...values) : [];
  }

  /** For whom each process so far was dispatched: a task, or `checks`. */
  dispatched() {
    const rows = this.sql("SELECT data FROM events WHERE type = 'process.dispatched' ORDER BY seq");
    return rows.map(({ data }) => JSON.parse(data).owner.task ?? "checks");
  }

  [Symbol.dispose]() {
    for (const child of this.#children) ifPossible(() => child.kill("SIGKILL"));
    this.release();
    super[Symbol.dispose]();
  }
}

/** Each task as `ID STATUS ATTEMPTS`. */
export function tasksOf({ tasks }) {
  return tasks.map(({ id, status, attempts }) => `${id} ${status} ${attempts}`);
}
