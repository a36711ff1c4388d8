import type { Msg } from "@nats-io/transport-node";
import { messageOf } from "../cli/failure.ts";
import { Refusal } from "../cli/refusal.ts";
import { quotePath } from "../cli/text.ts";
import { append } from "../journal/append.ts";
import { SANDBOX } from "../sandbox/events.ts";
import type { Executed, ProcessRequest } from "../sandbox/execute.ts";
import { DEFAULT_TIMEOUT_MS } from "../sandbox/supervise.ts";
import { ifPossible } from "../store/files.ts";
import type { Store } from "../store/store.ts";
import { fetchTrees } from "./fetch.ts";
import { type Link, QUEUE, SUBJECTS } from "./link.ts";
import { type Answer, type Job, type Report, ReportSchema, type Setting, type Ticket } from "./messages.ts";
import { shortKeyId } from "./names.ts";
import { type Channel, offerTrees } from "./offer.ts";
import { inline, Parcels } from "./parcel.ts";
import { isSameWorker, type Lease, Placement, type WorkerId } from "./placement.ts";
import { refuse } from "./refusals.ts";
import { findHoldup, type Holdup } from "./roll-call.ts";
import { type Keyring, openSigned, type Signer } from "./signed.ts";

const MOST_FAULTS = 5;
const MOST_FAULTS_OF_ONE = 2;
const LONGEST_FAULT = 2000;
const DEFAULT_CLEANUP_MS = 5000;
/** The server hands a job on after a whole deadline of silence, and by then its lease must have lapsed here. */
const LAPSES_AT = 0.75;

/** For the caller to record. A failure to do so ends every job. */
export interface Observer {
  assigned(owner: Job["owner"], worker: WorkerId): void;
  /** `worker` is given only where its signature proves who sent it. */
  refused(reason: string, worker?: WorkerId): void;
  /** Why nothing is being run, or null when that is over. */
  waiting(cause: string | null): void;
}

export interface SupervisorOptions {
  readonly store: Store;
  readonly link: Link;
  readonly signer: Signer;
  readonly accepted: Keyring;
  /** The same for every generation of a run, so that the next one hears, and dismisses, the workers of the last. */
  readonly session: string;
  readonly setting: Setting;
  readonly observer: Observer;
}

/** Hands processes to workers. Delivery is at least once, and only here is it decided which result counts. */
export class Supervisor implements Disposable {
  readonly #placements = new Map<string, Placement>();
  /** The leases whose result was taken, to tell a repeat from one that came too late. */
  readonly #committed = new Set<string>();
  readonly #resources = new DisposableStack();
  readonly #parcels: Parcels;
  #holdup?: Holdup & { readonly since: number };
  #isTending = false;

  constructor(private readonly options: SupervisorOptions) {
    const { link, session } = options;
    this.#parcels = new Parcels(link);
    this.#resources.use(link.listen(SUBJECTS.supervisor(session), (message) => this.#guarded(this.#receive(message))));
    this.#resources.adopt(setInterval(() => this.#guarded(this.#tend()), link.beatMs), clearInterval);
    link.closed.addEventListener("abort", () => this.#failAll(link.closed.reason));
    link.onChange = () => {
      this.#parcels.forget();
      // Nobody could be heard meanwhile, so nobody has been silent.
      for (const lease of this.#leases()) lease.heardAt = performance.now();
    };
  }

  readonly execute = async (request: ProcessRequest): Promise<Executed> => {
    const { store, setting, link } = this.options;
    const { tree, argv, writable, outputLimit, cleanupMs, owner, signal, timeoutMs = DEFAULT_TIMEOUT_MS } = request;
    link.closed.throwIfAborted();
    const id = crypto.randomUUID();
    const job: Job = { id, owner: { ...owner }, tree, argv, writable, outputLimit, cleanupMs, setting };
    const objects = setting.sent.paths.length > 0 ? [tree, setting.sent.tree] : [tree];
    append(store, SANDBOX, [{ type: "process.dispatched", data: { id, argv, tree, owner }, objects }]);

    const placement = new Placement(job, performance.now() + timeoutMs, signal);
    this.#placements.set(id, placement);
    using _cancellable = this.#passOnCancelling(placement);
    this.#enqueue(placement);
    try {
      return await placement.outcome.promise;
    } catch (error) {
      const unstarted = { type: "process.unstarted", data: { id, cause: messageOf(error) } } as const;
      if (!placement.wasGranted) ifPossible(() => append(store, SANDBOX, [unstarted]));
      throw error;
    }
  };

  [Symbol.dispose](): void {
    this.#resources.dispose();
  }

  /** Workers are told at once, and get the time for cleanup in which to say that their process is gone. */
  #passOnCancelling(placement: Placement): Disposable {
    const { signal, job } = placement;
    const resources = new DisposableStack();
    const giveUp = (): void => this.#fail(placement, signal!.reason);
    const cancel = (): void => {
      if (!placement.isHeld(this.#lapsedBefore()) || !this.options.link.isConnected) return giveUp();
      for (const lease of placement.leases.values()) this.#dismiss(lease);
      resources.adopt(setTimeout(giveUp, job.cleanupMs ?? DEFAULT_CLEANUP_MS), clearTimeout);
    };
    signal?.addEventListener("abort", cancel);
    resources.defer(() => signal?.removeEventListener("abort", cancel));
    if (signal?.aborted) cancel();
    return resources;
  }

  /** A ticket that is lost, here or anywhere, is missed by the next round of tending. */
  #enqueue({ job: { id } }: Placement): void {
    const { link, session, signer } = this.options;
    const ticket: Ticket = { kind: "ticket", session, job: id };
    if (this.#placements.has(id)) link.tell(SUBJECTS.ticket(session, id), signer.sign(ticket));
  }

  async #receive({ data, reply }: Msg): Promise<void> {
    const { link, accepted, observer, signer } = this.options;
    if (data.length === 0) return void (reply && link.tell(reply, data));
    const bytes = await this.#parcels.unwrap(data).catch(() => new Uint8Array());
    if (this.#resources.disposed) return;
    const opened = openSigned(bytes, accepted, ReportSchema);

    let answer: Answer;
    if (opened.is === "genuine") answer = this.#answer(opened.message, opened.keyId, opened.signature);
    else if (opened.is === "unknown") {
      const { keyId, message: { kind, lease } } = opened;
      observer.refused(`A ${kind} was signed by the key ${shortKeyId(keyId)}, which is not in workerKeys.`);
      answer = { kind: "unlisted", lease };
    } else {
      const flaw = opened.is === "forged" ? "forged or altered: its signature does not match" : "malformed";
      return observer.refused(`A message was ${flaw}.`);
    }
    const parcel = await this.#parcels.wrap(signer.sign(answer)).catch(() => undefined);
    if (reply && parcel) link.tell(reply, parcel);
  }

  #answer(report: Report, key: string, signature: string): Answer {
    const placement = this.#placements.get(report.job);
    const stop = { kind: "stop", lease: report.lease } as const;
    if (report.kind === "claim") {
      return placement ? this.#grant(placement, report.lease, { name: report.name, key }) : stop;
    }

    const lease = placement?.leases.get(report.lease);
    if (!placement || lease?.worker.key !== key) {
      if (report.kind === "result") this.#refuseUnwanted(report.lease, { name: report.receipt.worker!.name, key });
      return stop;
    }
    lease.heardAt = performance.now();
    if (report.kind === "release") this.#takeBack(placement, lease, report.fault);
    if (report.kind === "result") this.#takeResult(placement, lease, report.receipt, signature);
    return lease.over.signal.aborted ? stop : { kind: "continue", lease: lease.id };
  }

  /** A lease that has lapsed is not revoked: if its worker comes back with the first result, that is the one to count. */
  #grant(placement: Placement, id: string, worker: WorkerId): Answer {
    const { job, deadline, leases } = placement;
    const timeoutMs = Math.floor(deadline - performance.now());
    if (placement.signal?.aborted || timeoutMs <= 0) return { kind: "stop", lease: id };
    const isOthers = placement.isHeld(this.#lapsedBefore()) || this.#isLeftToOthers(placement, worker);
    if (leases.has(id) || isOthers) return { kind: "taken", lease: id };

    this.#setHoldup(undefined);
    this.options.observer.assigned(job.owner, worker);
    const lease = { id, worker, over: new AbortController(), heardAt: performance.now(), hasReported: false };
    const offer = offerTrees(this.#channel(lease, "supervisor"), [job.tree, job.setting.sent.tree]);
    lease.over.signal.addEventListener("abort", () => offer[Symbol.dispose]());
    leases.set(id, lease);
    placement.wasGranted = true;
    return { kind: "granted", lease: id, job, timeoutMs };
  }

  /** One unfit worker is always the first to be free, and must not use up a job's tries while fit ones are busy. */
  #isLeftToOthers({ faults }: Placement, worker: WorkerId): boolean {
    if (faults.filter((fault) => isSameWorker(fault.worker, worker)).length < MOST_FAULTS_OF_ONE) return false;
    const since = this.#lapsedBefore();
    return this.#leases().some((lease) => lease.heardAt >= since && !isSameWorker(lease.worker, worker));
  }

  #refuseUnwanted(lease: string, worker: WorkerId): void {
    const flaw = this.#committed.has(lease) ? "was repeated" : "came late, or for a job that this worker does not hold";
    this.options.observer.refused(`A result ${flaw}.`, worker);
  }

  #takeResult(placement: Placement, lease: Lease, receipt: Executed, signature: string): void {
    if (lease.hasReported) return this.options.observer.refused("A result was repeated.", lease.worker);
    lease.hasReported = true;
    if (!placement.isAnsweredBy(receipt, lease)) {
      return this.#takeBack(placement, lease, "its result is not about the job that it was given");
    }
    const signed = { ...receipt, worker: { ...receipt.worker!, signature } };
    if (placement.signal?.aborted) {
      append(this.options.store, SANDBOX, [{ type: "process.settled", data: signed, objects: [receipt.tree] }]);
      this.#fail(placement, placement.signal.reason);
    } else if (receipt.ending === "cancelled") this.#takeBack(placement, lease);
    else this.#guarded(this.#commit(placement, lease, signed));
  }

  async #commit(placement: Placement, lease: Lease, receipt: Executed): Promise<void> {
    const { store } = this.options;
    const { tree, outputTree = tree } = receipt;
    try {
      await fetchTrees(this.#channel(lease, "worker"), [outputTree], lease.over.signal);
    } catch (error) {
      const isOwnFault = error instanceof Refusal || "errcode" in Object(error);
      if (isOwnFault) throw error;
      if (!lease.over.signal.aborted) this.#takeBack(placement, lease, `its output was refused: ${messageOf(error)}`);
    }
    if (lease.over.signal.aborted) {
      return placement.signal?.aborted ? this.#fail(placement, placement.signal.reason) : undefined;
    }

    const stray = placement.strayPath(store, outputTree);
    if (stray) return this.#takeBack(placement, lease, `its output changes ${quotePath(stray)}, which is not writable`);
    append(store, SANDBOX, [{ type: "process.settled", data: receipt, objects: [tree, outputTree] }]);
    this.#committed.add(lease.id);
    this.#close(placement);
    placement.outcome.resolve(receipt);
  }

  /** Ends a lease that gave no usable result, and offers the job again. */
  #takeBack(placement: Placement, lease: Lease, fault?: string): void {
    this.#dismiss(lease);
    placement.leases.delete(lease.id);
    if (placement.signal?.aborted) return this.#fail(placement, placement.signal.reason);
    if (fault !== undefined) {
      const reason = `Worker ${lease.worker.name} could not do a job: ${
        fault.slice(0, LONGEST_FAULT).replace(/\.$/, "")
      }.`;
      this.#parcels.forget();
      this.options.observer.refused(reason, lease.worker);
      if (placement.faults.push({ worker: lease.worker, reason }) >= MOST_FAULTS) {
        const hint = "Remove that cause, then see how to go on with: gil run inspect ID";
        return this.#fail(placement, refuse("worker-failed", `${reason} It was tried ${MOST_FAULTS} times.`, hint));
      }
    }
    this.#enqueue(placement);
  }

  /** Makes up for whatever was lost, and finds out why, if nothing is being run. */
  async #tend(): Promise<void> {
    const { link, signer, accepted } = this.options;
    if (this.#isTending || this.#placements.size === 0) return;
    this.#isTending = true;
    try {
      if (link.isConnected) await this.#replaceLostTickets().catch(() => link.prepare()).catch(() => {});
      const isStalled = (): boolean =>
        this.#placements.size > 0 && !this.#placements.values().some((each) => each.isHeld(this.#lapsedBefore()));
      const holdup = isStalled() || !link.isConnected ? await findHoldup(link, signer.keyId, accepted) : undefined;
      if (this.#resources.disposed) return;
      this.#setHoldup(isStalled() || !link.isConnected ? holdup : undefined);
      for (const placement of this.#placements.values()) this.#review(placement);
    } finally {
      this.#isTending = false;
    }
  }

  async #replaceLostTickets(): Promise<void> {
    const { link, session } = this.options;
    const placements = [...this.#placements.values()];
    const { state } = await link.manager.streams.info(QUEUE, { subjects_filter: SUBJECTS.ticket(session, "*") });
    for (const placement of placements) {
      if (!state.subjects?.[SUBJECTS.ticket(session, placement.job.id)]) this.#enqueue(placement);
    }
  }

  #review(placement: Placement): void {
    const { ackWaitMs } = this.options.link;
    const [now, holdup] = [performance.now(), this.#holdup];
    const isOverdue = now >= placement.deadline + (placement.isHeld(this.#lapsedBefore()) ? ackWaitMs : 0);
    const isHopeless = holdup?.isRefused && now - holdup.since >= ackWaitMs;
    if (!isOverdue && !isHopeless) return;
    const causes = [
      isOverdue && "The time ran out while waiting for a worker.",
      placement.faults.at(-1)?.reason,
      holdup?.cause,
    ];
    const hint = holdup?.remedy ?? "Add workers, or raise the budget.";
    this.#fail(placement, refuse("no-worker", causes.filter(Boolean).join(" "), hint));
  }

  #setHoldup(holdup: Holdup | undefined): void {
    if (holdup?.cause === this.#holdup?.cause) return;
    this.#holdup = holdup && { ...holdup, since: performance.now() };
    this.options.observer.waiting(holdup ? `${holdup.cause} ${holdup.remedy}` : null);
  }

  #lapsedBefore(): number {
    return performance.now() - LAPSES_AT * this.options.link.ackWaitMs;
  }

  #leases(): IteratorObject<Lease> {
    return this.#placements.values().flatMap(({ leases }) => leases.values());
  }

  #channel({ id }: Lease, holder: "supervisor" | "worker"): Channel {
    const { link, store } = this.options;
    return { link, store, parcels: this.#parcels, subject: SUBJECTS.objects(id, holder) };
  }

  /** If this is lost, the answer to the worker's next beat says the same. */
  #dismiss({ id, over }: Lease): void {
    const { link, signer } = this.options;
    if (over.signal.aborted) return;
    over.abort();
    const stop: Answer = { kind: "stop", lease: id };
    link.tell(SUBJECTS.lease(id), inline(signer.sign(stop)));
  }

  #close(placement: Placement): void {
    this.#placements.delete(placement.job.id);
    for (const lease of placement.leases.values()) this.#dismiss(lease);
  }

  #fail(placement: Placement, error: unknown): void {
    this.#close(placement);
    placement.outcome.reject(error);
  }

  #failAll(error: unknown): void {
    for (const placement of this.#placements.values()) this.#fail(placement, error);
  }

  #guarded(work: Promise<void>): void {
    work.catch((error) => this.#failAll(error));
  }
}
