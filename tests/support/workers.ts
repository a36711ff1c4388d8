import assert from "node:assert/strict";
import { connect as connectSocket, createServer } from "node:net";
import { join } from "node:path";
import { AckPolicy, jetstreamManager, RetentionPolicy } from "@nats-io/jetstream";
import { connect, nanos } from "@nats-io/transport-node";
import { ifPossible, removeAll } from "../../plumbing/base/files.ts";
import { CONSUMER, QUEUE, SUBJECTS } from "../../plumbing/remote/connection.ts";
import { project } from "./project.ts";
import { sql } from "./store.ts";
import { until } from "./until.ts";

const SYSTEM_PATH = `${Deno.env.get("PATH")}:/usr/sbin:/sbin`;

/** A child whose output can be looked at while it runs. */
export class BackgroundProcess {
  stdout = "";
  stderr = "";
  status;

  constructor(child) {
    this.child = child;
    const copies = ["stdout", "stderr"].map(async (name) => {
      for await (const text of child[name].pipeThrough(new TextDecoderStream())) this[name] += text;
    });
    this.ended = Promise.all([child.status, child.stdin.close(), ...copies]).then(([status]) => this.status = status);
  }

  async until(pattern) {
    await until(() => pattern.test(this.stdout + this.stderr) || this.status);
    assert.match(this.stdout + this.stderr, pattern);
  }

  stop(signal = "SIGKILL") {
    ifPossible(() => this.child.kill(signal));
    return this.ended;
  }

  async [Symbol.asyncDispose]() {
    await this.stop();
  }
}

/** A real nats-server on a loopback port of its own. */
export class NatsServer {
  folder = Deno.makeTempDirSync({ prefix: "gil-nats-" });
  port = -1;
  #process;

  /** With `ackWaitMs`, the queue is made beforehand with that deadline, as an operator might. */
  static async start({ config = "", ackWaitMs, hasJetStream = true } = {}) {
    const server = new NatsServer();
    const storage = hasJetStream ? `jetstream { store_dir: "${server.folder}/data" }` : "";
    Deno.writeTextFileSync(join(server.folder, "conf"), `${storage}\n${config}`);
    await server.resume();
    if (ackWaitMs) await server.#makeQueue(ackWaitMs);
    return server;
  }

  get url() {
    return `nats://127.0.0.1:${this.port}`;
  }

  async resume() {
    const args = ["-c", join(this.folder, "conf"), "-a", "127.0.0.1", "-p", String(this.port)];
    const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" };
    this.#process = new BackgroundProcess(
      new Deno.Command("nats-server", { args, env: { PATH: SYSTEM_PATH }, ...pipes }).spawn(),
    );
    await this.#process.until(/Server is ready/);
    this.port = Number(/client connections on 127.0.0.1:(\d+)/.exec(this.#process.stderr)[1]);
  }

  halt(signal) {
    return this.#process.stop(signal);
  }

  async client() {
    const nats = await connect({ servers: this.url });
    return Object.assign(nats, { [Symbol.asyncDispose]: () => nats.close() });
  }

  async #makeQueue(ackWaitMs) {
    await using nats = await this.client();
    const { streams, consumers } = await jetstreamManager(nats);
    await streams.add({ name: QUEUE, subjects: [SUBJECTS.ticket("*", "*")], retention: RetentionPolicy.Workqueue });
    await consumers.add(QUEUE, { durable_name: CONSUMER, ack_policy: AckPolicy.Explicit, ack_wait: nanos(ackWaitMs) });
  }

  async [Symbol.asyncDispose]() {
    await this.halt();
    removeAll(this.folder);
  }
}

/** Carries connections to the server, counts their bytes, and can go silent as a broken network does. */
export class TcpProxy {
  toServer = 0;
  fromServer = 0;
  #isDisconnected = false;
  #sockets = new Set();

  /** It listens on the Unix socket `path`, or else on a loopback port of its own. */
  static async lay(server, path) {
    const proxy = new TcpProxy();
    proxy.listener = createServer({ noDelay: true }, (near) => proxy.#join(near, server));
    await new Promise((resolve) => proxy.listener.listen(path ? { path } : { host: "127.0.0.1", port: 0 }, resolve));
    return proxy;
  }

  get url() {
    return `nats://127.0.0.1:${this.listener.address().port}`;
  }

  disconnect() {
    this.#isDisconnected = true;
  }

  /** What was in flight is lost, so the connections are broken too. */
  reconnect() {
    this.#sockets.forEach((socket) => socket.destroy());
    this.#isDisconnected = false;
  }

  #join(near, server) {
    if (this.#isDisconnected) return near.destroy();
    const far = connectSocket({ port: server.port, host: "127.0.0.1", noDelay: true });
    for (const [from, to, count] of [[near, far, "toServer"], [far, near, "fromServer"]]) {
      this.#sockets.add(from);
      from.on("error", () => {});
      from.on("close", () => this.#sockets.delete(from) && !this.#isDisconnected && to.destroy());
      from.on("data", (bytes) => {
        this[count] += bytes.length;
        if (!this.#isDisconnected) to.write(bytes);
      });
    }
  }

  async [Symbol.asyncDispose]() {
    this.reconnect();
    await new Promise((resolve) => this.listener.close(resolve));
  }
}

/** In a network namespace with nothing but its own loopback, where one port leads to a Unix socket. */
const ISOLATED = `
  PATH=$PATH:/usr/sbin:/sbin ip link set lo up
  setpriv --pdeathsig KILL socat TCP-LISTEN:4222,bind=127.0.0.1,fork,nodelay "UNIX-CONNECT:$0" >/dev/null 2>&1 &
  until grep -q :107E /proc/net/tcp; do sleep 0.02; done
  exec "$@"`;

/** Another machine: a home, a key and a store of its own, and no sight of the project's store. */
export class Machine {
  #resources = new AsyncDisposableStack();

  static async called(name, options) {
    const machine = new Machine();
    machine.name = name;
    machine.user = machine.#resources.use(project({}, options));
    machine.key = `${await machine.user.sh("gil key")}\n`;
    return machine;
  }

  /** The command line for a worker that trusts these keys. */
  words(url, trusted, flags = []) {
    this.user.write(Object.fromEntries(trusted.map((key, index) => [`${index}.pem`, key])));
    const trust = trusted.flatMap((_, index) => ["--trust", `${index}.pem`]);
    return ["gil", "worker", url, "--name", this.name, "--json", ...trust, ...flags];
  }

  async start(argv, options) {
    this.worker = this.#resources.use(new BackgroundProcess(this.user.spawn(argv, options)));
    await this.worker.until(/"ready"/);
    return this;
  }

  serve({ url }, trusted, { flags, ...options } = {}) {
    return this.start(this.words(url, trusted, flags), options);
  }

  /** In a network namespace of its own, joined to the server by `proxy` alone. */
  async serveApart(server, trusted, { flags } = {}) {
    const socket = join(this.user.outside, "proxy");
    this.proxy ??= this.#resources.use(await TcpProxy.start(server, socket));
    const isolated = ["unshare", "--user", "--map-root-user", "--net", "sh", "-ec", ISOLATED, socket];
    return await this.start([...isolated, ...this.words("nats://127.0.0.1:4222", trusted, flags)]);
  }

  events(kind) {
    return this.worker.stdout.split("\n").slice(0, -1).map((line) => JSON.parse(line)).filter(({ event }) =>
      event === kind
    );
  }

  [Symbol.asyncDispose]() {
    return this.#resources.disposeAsync();
  }
}

/** A project with its public key, which workers are to trust. */
export async function supervisor(files) {
  const user = project(files);
  return Object.assign(user, { key: `${await user.sh("gil key")}\n` });
}

/** Starts `gil run ARGS --json` and leaves it running. */
export function running(user, args) {
  return new BackgroundProcess(user.spawn(["gil", "run", ...args, "--json"]));
}

export async function stateOf(watched) {
  await watched.ended;
  assert.notEqual(watched.stdout, "", watched.stderr);
  return JSON.parse(watched.stdout);
}

/** Files that a test locks in order to hold processes, on any machine that mounts the folder. */
export class Latches {
  folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "gil-latches-" }));
  #held = new Map();

  /** Each starts out held. */
  constructor(...names) {
    for (const name of names) {
      const file = Deno.openSync(join(this.folder, name), { write: true, create: true });
      file.lockSync(true);
      this.#held.set(name, file);
    }
  }

  /** A shell command that waits for as long as the latch is held. */
  waitAt(name) {
    return `flock --shared ${join(this.folder, name)} true`;
  }

  waitingAt(name) {
    const waiter = new RegExp(`-> FLOCK .*:${Deno.statSync(join(this.folder, name)).ino} `, "g");
    return Deno.readTextFileSync("/proc/locks").match(waiter)?.length ?? 0;
  }

  untilWaiting(name, count) {
    return until(() => this.waitingAt(name) === count);
  }

  open(name) {
    this.#held.get(name).unlockSync();
  }

  [Symbol.dispose]() {
    this.#held.forEach((file) => file.close());
    removeAll(this.folder);
  }
}

/** The events of one type in the supervisor's journal, read without starting a process. */
export function journaled(user, type) {
  const rows = sql(user, "SELECT at, stream, data FROM events WHERE type = ? ORDER BY seq", type);
  return rows.map(({ at, stream, data }) => ({ at: Date.parse(at), stream, ...JSON.parse(data) }));
}
