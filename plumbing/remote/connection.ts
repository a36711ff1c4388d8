import {
  AckPolicy,
  type Consumer,
  JetStreamApiCodes,
  type JetStreamManager,
  jetstreamManager,
  RetentionPolicy,
} from "@nats-io/jetstream";
import { type ObjectStore, Objm, setSha256Backend } from "@nats-io/obj";
import { millis, type Msg, nanos, type NatsConnection } from "@nats-io/transport-node";
import { sleep, unlessAborted } from "../base/async.ts";
import { messageOf } from "../base/failure.ts";
import { connectionFailure, connectTo } from "./connect.ts";
import { refuse } from "./refusals.ts";
import { publicUrl, type Server } from "./server.ts";

export const QUEUE = "GIL_JOBS";
export const CONSUMER = "workers";
const BUCKET = "gil-parcels";
export const PAYLOAD_TTL_MS = 30 * 60_000;

/** With the time to notice and to claim, a lost worker's job is with another within thirty seconds. */
const ACK_WAIT_MS = 20_000;
const HEARTBEATS_PER_DEADLINE = 8;
const RETRY_MS = 200;

export const SUBJECTS = {
  ticket: (session: string, job: string): string => `gil.jobs.${session}.${job}`,
  supervisor: (session: string): string => `gil.supervisor.${session}`,
  lease: (lease: string): string => `gil.lease.${lease}`,
  objects: (lease: string, holder: "supervisor" | "worker"): string => `gil.objects.${lease}.${holder}`,
  discovery: "gil.roll-call",
};

/** The server knows of nobody who is listening on the subject, as opposed to somebody being slow to answer. */
export function isNoResponders(error: unknown): boolean {
  // By name, because the transport and the JetStream client each have a class of their own for it.
  return error instanceof Error && (error.name === "NoResponders" || isNoResponders(error.cause));
}

async function unlessAbsent<Result>(lookUp: Promise<Result>, create: () => Promise<Result>): Promise<Result> {
  const absences: unknown[] = [JetStreamApiCodes.StreamNotFound, JetStreamApiCodes.ConsumerNotFound];
  try {
    return await lookUp;
  } catch (error) {
    if (!absences.includes((error as { code?: unknown }).code)) throw error;
    return await create();
  }
}

/** A connection to a NATS server, with the work queue and the object store that gil keeps there. */
export class Connection implements AsyncDisposable {
  /** Aborted, with the reason as a refusal, when the connection has ended for good. */
  readonly closed: AbortSignal;
  consumer!: Consumer;
  objectStore!: ObjectStore;
  /** How long a job stays with a worker that has gone quiet. The server's own setting decides. */
  ackWaitMs = ACK_WAIT_MS;
  isConnected = true;
  /** Told when the connection is lost, and when it is back. */
  onChange?: () => void;

  private constructor(readonly server: Server, readonly nats: NatsConnection, readonly manager: JetStreamManager) {
    const controller = new AbortController();
    this.closed = controller.signal;
    nats.closed().then((error) => controller.abort(connectionFailure(server, error)));
    this.#follow(controller);
  }

  static async open(server: Server): Promise<Connection> {
    setSha256Backend("native");
    const nats = await connectTo(server);
    // TLS to an IP address needs a transport that is a release ahead of the JetStream client. Only their types disagree.
    const transport = nats as unknown as Parameters<typeof jetstreamManager>[0];
    const connection = new Connection(server, nats, await jetstreamManager(transport, { checkAPI: false }));
    try {
      await connection.prepare();
      return connection;
    } catch (error) {
      const cause = isNoResponders(error) ? "JetStream is not enabled" : messageOf(error);
      const failure = connection.closed.reason ?? refuse(
        "no-jetstream",
        `The NATS server at ${publicUrl(server)} cannot keep gil's queue: ${cause}.`,
        "Start it with JetStream, as in nats-server -js, and enable that for this account.",
      );
      await nats.close();
      throw failure;
    }
  }

  get heartbeatMs(): number {
    return this.ackWaitMs / HEARTBEATS_PER_DEADLINE;
  }

  /** Makes whatever the server lacks, and leaves what it has as its operator set it. */
  async prepare(): Promise<void> {
    const { streams, consumers } = this.manager;
    const queue = { name: QUEUE, subjects: [SUBJECTS.ticket("*", "*")], retention: RetentionPolicy.Workqueue };
    await unlessAbsent(streams.info(QUEUE), () => streams.add(queue));
    const info = await unlessAbsent(consumers.info(QUEUE, CONSUMER), () =>
      consumers.add(QUEUE, {
        durable_name: CONSUMER,
        ack_policy: AckPolicy.Explicit,
        ack_wait: nanos(ACK_WAIT_MS),
        max_ack_pending: 100_000,
        max_waiting: 100_000,
      }));
    this.ackWaitMs = millis(info.config.ack_wait!);
    const client = this.manager.jetstream();
    this.consumer = client.consumers.getConsumerFromInfo(info);
    this.objectStore = await new Objm(client).create(BUCKET, { ttl: nanos(PAYLOAD_TTL_MS) });
  }

  /** For a message that is harmless to lose. */
  publish(subject: string, body: Uint8Array): void {
    if (!this.nats.isClosed()) this.nats.publish(subject, body);
  }

  /** `handle` must not throw. */
  subscribe(subject: string, handle: (message: Msg) => unknown): Disposable {
    const subscription = this.nats.subscribe(subject, {
      callback: (error, message) => void (error || handle(message)),
    });
    return { [Symbol.dispose]: () => subscription.unsubscribe() };
  }

  /** Asks until there is an answer, so the question must be safe to repeat. Only the signal ends the wait. */
  async requestWithRetry(subject: string, body: Uint8Array, signal: AbortSignal): Promise<Msg> {
    while (true) {
      this.closed.throwIfAborted();
      signal.throwIfAborted();
      const answer = await unlessAborted(this.request(subject, body).catch(() => sleep(RETRY_MS)), signal);
      if (answer) return answer;
    }
  }

  request(subject: string, body: Uint8Array): Promise<Msg> {
    return this.nats.request(subject, body, { timeout: 2 * this.heartbeatMs });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.onChange = undefined;
    if (this.isConnected) await unlessAborted(this.nats.flush(), AbortSignal.timeout(1000)).catch(() => {});
    await this.nats.close();
  }

  async #follow(controller: AbortController): Promise<void> {
    for await (const status of this.nats.status()) {
      // The server keeps the connection of a user who may not use a subject, and only drops the messages.
      if (status.type === "error" && status.error.name === "PermissionViolationError") {
        controller.abort(connectionFailure(this.server, status.error));
      }
      if (status.type !== "disconnect" && status.type !== "reconnect") continue;
      this.isConnected = status.type === "reconnect";
      this.onChange?.();
    }
  }
}
