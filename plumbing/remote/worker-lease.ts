import type { JsMsg } from "@nats-io/jetstream";
import { type SerialQueue, sleep, unlessAborted } from "../base/async.ts";
import { messageOf } from "../base/failure.ts";
import { ifPossible } from "../base/files.ts";
import type { Executed } from "../sandbox/execute.ts";
import { digestOf } from "../store/digest.ts";
import { fetchTrees } from "./fetch.ts";
import { isNobodyThere, type Link, SUBJECTS } from "./link.ts";
import { type Answer, AnswerSchema, type Job, type ReportBody, type Ticket } from "./messages.ts";
import { type Channel, offerTrees } from "./offer.ts";
import type { Payloads } from "./payload.ts";
import { type Keyring, openSigned, type Signer } from "./signed.ts";
import type { Workshop, Workshops } from "./workshop.ts";

/** A supervisor that the server has not known of for this many beats is dead, and not merely reconnecting. */
const MOST_UNHEARD_BEATS = 3;
const MOST_TRIES_TO_REPORT = 40;
const RETRY_MS = 250;

/** What the shifts of one worker share. */
export interface Crew {
  readonly name: string;
  readonly link: Link;
  readonly parcels: Payloads;
  readonly signer: Signer;
  readonly workshops: Workshops;
  /** Aborted when the worker is shutting down. */
  readonly signal: AbortSignal;
  /** Runs transfers one after another, so that two jobs do not both fetch the same tree. */
  readonly inTurn: SerialQueue;
}

export type Outcome =
  | { readonly is: "ended"; readonly receipt: Executed }
  | { readonly is: "stopped" }
  | { readonly is: "failed"; readonly error: unknown };

/** A worker's side of one lease. */
export class WorkerLease {
  readonly #lease = crypto.randomUUID();
  /** Aborted when the supervisor wants no more of this lease, or has gone. */
  readonly #dismissal = new AbortController();
  /** Kept here, because Deno 2.7 collects a combined signal that only its listeners are waiting on. */
  readonly #ended: AbortSignal;
  #unheard = 0;

  /** `supervisor` holds only the key that signed the ticket. */
  constructor(private readonly crew: Crew, private readonly ticket: Ticket, private readonly supervisor: Keyring) {
    this.#ended = AbortSignal.any([this.#dismissal.signal, crew.signal]);
  }

  /** Undefined if there was no answer. A supervisor that is not there needs nothing done. */
  async claim(): Promise<Answer | undefined> {
    try {
      return await this.#say({ kind: "claim", name: this.crew.name });
    } catch (error) {
      if (isNobodyThere(error)) return { kind: "stop", lease: this.#lease };
      // A slow supervisor may yet grant it, and would then wait for a worker that has moved on.
      this.#say({ kind: "release" }).catch(() => {});
    }
  }

  /** Runs a job that was granted, and stays with it until the supervisor has taken its output or wants no more. */
  async perform(job: Job, timeoutMs: number, delivery: JsMsg): Promise<Outcome> {
    const { link, workshops } = this.crew;
    using resources = new DisposableStack();
    resources.use(link.listen(SUBJECTS.lease(this.#lease), ({ data }) => this.#hear(data).catch(() => {})));
    resources.adopt(setInterval(() => this.#beat(delivery), link.beatMs), clearInterval);

    try {
      const { workshop } = resources.use(workshops.borrow(job.setting));
      const receipt = await this.#run(workshop, job, timeoutMs, this.#ended);
      if (receipt.outputTree) resources.use(offerTrees(this.#channel(workshop, "worker"), [receipt.outputTree]));
      await this.#report({ kind: "result", receipt });
      await unlessAborted(new Promise(() => {}), this.#ended).catch(() => {});
      return receipt.ending === "cancelled" ? { is: "stopped" } : { is: "ended", receipt };
    } catch (error) {
      const wasStopped = this.#ended.aborted;
      await this.#report({ kind: "release", fault: wasStopped ? undefined : messageOf(error).toWellFormed() });
      return wasStopped ? { is: "stopped" } : { is: "failed", error };
    }
  }

  async #run(workshop: Workshop, job: Job, timeoutMs: number, signal: AbortSignal): Promise<Executed> {
    const { id, setting, ...request } = job;
    const deadline = performance.now() + timeoutMs;
    const channel = this.#channel(workshop, "supervisor");
    await this.crew.inTurn(() => fetchTrees(channel, [job.tree, setting.sent.tree], signal));
    const receipt = await workshop.execute({
      ...request,
      timeoutMs: Math.max(1, deadline - performance.now()),
      signal,
    });
    const { name, signer } = this.crew;
    return { ...receipt, id, worker: { name, key: signer.keyId, lease: this.#lease, job: digestOf(job) } };
  }

  #channel({ store }: Workshop, holder: "supervisor" | "worker"): Channel {
    const { link, parcels } = this.crew;
    return { link, parcels, store, subject: SUBJECTS.objects(this.#lease, holder) };
  }

  /** Both the server and the supervisor are told that the job is still in hand, however long it takes. */
  #beat(delivery: JsMsg): void {
    if (!this.crew.link.isConnected) return;
    ifPossible(() => delivery.working());
    this.#say({ kind: "beat" }).catch((error) => {
      if (isNobodyThere(error) && ++this.#unheard >= MOST_UNHEARD_BEATS) this.#dismissal.abort();
    });
  }

  /** A worker that is cut off keeps its result until it is back. If it never gets through, the job is sent again. */
  async #report(body: ReportBody): Promise<void> {
    const { link, signal } = this.crew;
    for (let tries = 0; tries < MOST_TRIES_TO_REPORT; tries += Number(link.isConnected)) {
      if (link.isConnected && await this.#say(body).catch(() => undefined)) return;
      if (signal.aborted || this.#unheard >= MOST_UNHEARD_BEATS) break;
      await sleep(RETRY_MS);
    }
    this.#dismissal.abort();
  }

  async #say(body: ReportBody): Promise<Answer> {
    const { link, parcels, signer } = this.crew;
    const parcel = await parcels.wrap(signer.sign({ ...body, job: this.ticket.job, lease: this.#lease }));
    return await this.#hear((await link.ask(SUBJECTS.supervisor(this.ticket.session), parcel)).data);
  }

  async #hear(parcel: Uint8Array): Promise<Answer> {
    const opened = openSigned(await this.crew.parcels.unwrap(parcel), this.supervisor, AnswerSchema);
    if (opened.is !== "genuine" || opened.message.lease !== this.#lease) throw new Error("The answer is not genuine.");
    this.#unheard = 0;
    if (opened.message.kind === "stop") this.#dismissal.abort();
    return opened.message;
  }
}
