import type { Msg } from "@nats-io/transport-node";
import { messageOf } from "../base/failure.ts";
import { Refusal } from "../base/refusal.ts";
import { quotePath } from "../base/text.ts";
import { append } from "../journal/append.ts";
import type { Executed } from "../sandbox/execute.ts";
import { SANDBOX } from "../sandbox/process/events.ts";
import { fetchTrees } from "./fetch.ts";
import type { LeaseMonitor } from "./lease-monitor.ts";
import { SUBJECTS } from "./link.ts";
import { type Answer, type Report, ReportSchema } from "./messages.ts";
import { shortKeyId } from "./names.ts";
import { type Channel, offerTrees } from "./offer.ts";
import type { OpenJobs } from "./open-jobs.ts";
import { Payloads } from "./payload.ts";
import { isSameWorker, type Lease, type Placement, type WorkerId } from "./placement.ts";
import type { Post } from "./post.ts";
import { refuse } from "./refusals.ts";
import { openSigned } from "./signed.ts";

const MOST_FAULTS = 5;
const MOST_FAULTS_OF_ONE = 2;
const LONGEST_FAULT = 2000;

/** Answers workers. Delivery is at least once, and only here is it decided who runs a job and which result counts. */
export class Coordinator implements Disposable {
  /** The leases whose result was taken, to tell a repeat from one that came too late. */
  readonly #committed = new Set<string>();
  readonly #parcels: Payloads;
  readonly #listening: Disposable;
  #isClosed = false;

  constructor(private readonly post: Post, private readonly jobs: OpenJobs, private readonly tender: LeaseMonitor) {
    const { link, session } = post;
    this.#parcels = new Payloads(link);
    this.#listening = link.listen(
      SUBJECTS.supervisor(session),
      (message) => this.#receive(message).catch(jobs.failAll),
    );
    link.onChange = () => {
      this.#parcels.forget();
      // Nobody could be heard meanwhile, so nobody has been silent.
      for (const lease of jobs.leases) lease.heardAt = performance.now();
    };
  }

  [Symbol.dispose](): void {
    this.#isClosed = true;
    this.#listening[Symbol.dispose]();
  }

  async #receive({ data, reply }: Msg): Promise<void> {
    const { link, accepted, observer, signer } = this.post;
    if (data.length === 0) return void (reply && link.tell(reply, data));
    const bytes = await this.#parcels.unwrap(data).catch(() => new Uint8Array());
    if (this.#isClosed) return;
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
    const placement = this.jobs.get(report.job);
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
    const isOthers = this.jobs.isHeld(placement) || this.#isLeftToOthers(placement, worker);
    if (leases.has(id) || isOthers) return { kind: "taken", lease: id };

    this.tender.setHoldup(undefined);
    this.post.observer.assigned(job.owner, worker);
    const lease = { id, worker, over: new AbortController(), heardAt: performance.now(), hasReported: false };
    const offer = offerTrees(this.#channel(lease, "supervisor"), [job.tree, job.setting.sent.tree], this.jobs.failAll);
    lease.over.signal.addEventListener("abort", () => offer[Symbol.dispose]());
    leases.set(id, lease);
    placement.wasGranted = true;
    return { kind: "granted", lease: id, job, timeoutMs };
  }

  /** One unfit worker is always the first to be free, and must not use up a job's tries while fit ones are busy. */
  #isLeftToOthers({ faults }: Placement, worker: WorkerId): boolean {
    if (faults.filter((fault) => isSameWorker(fault.worker, worker)).length < MOST_FAULTS_OF_ONE) return false;
    return this.jobs.leases.some((lease) => this.jobs.isLive(lease) && !isSameWorker(lease.worker, worker));
  }

  #refuseUnwanted(lease: string, worker: WorkerId): void {
    const flaw = this.#committed.has(lease) ? "was repeated" : "came late, or for a job that this worker does not hold";
    this.post.observer.refused(`A result ${flaw}.`, worker);
  }

  #takeResult(placement: Placement, lease: Lease, receipt: Executed, signature: string): void {
    if (lease.hasReported) return this.post.observer.refused("A result was repeated.", lease.worker);
    lease.hasReported = true;
    if (!placement.isAnsweredBy(receipt, lease)) {
      return this.#takeBack(placement, lease, "its result is not about the job that it was given");
    }
    const signed = { ...receipt, worker: { ...receipt.worker!, signature } };
    if (placement.signal?.aborted) {
      append(this.post.store, SANDBOX, [{ type: "process.settled", data: signed, objects: [receipt.tree] }]);
      this.jobs.fail(placement, placement.signal.reason);
    } else if (receipt.ending === "cancelled") this.#takeBack(placement, lease);
    else this.#commit(placement, lease, signed).catch(this.jobs.failAll);
  }

  async #commit(placement: Placement, lease: Lease, receipt: Executed): Promise<void> {
    const { store } = this.post;
    const { tree, outputTree = tree } = receipt;
    try {
      await fetchTrees(this.#channel(lease, "worker"), [outputTree], lease.over.signal);
    } catch (error) {
      const isOwnFault = error instanceof Refusal || "errcode" in Object(error);
      if (isOwnFault) throw error;
      if (!lease.over.signal.aborted) this.#takeBack(placement, lease, `its output was refused: ${messageOf(error)}`);
    }
    if (lease.over.signal.aborted) {
      return placement.signal?.aborted ? this.jobs.fail(placement, placement.signal.reason) : undefined;
    }

    const stray = placement.strayPath(store, outputTree);
    if (stray) return this.#takeBack(placement, lease, `its output changes ${quotePath(stray)}, which is not writable`);
    const isLatest = [...placement.leases.values()].at(-1) === lease;
    if (!isLatest) this.post.observer.assigned(placement.job.owner, lease.worker);
    append(store, SANDBOX, [{ type: "process.settled", data: receipt, objects: [tree, outputTree] }]);
    this.#committed.add(lease.id);
    this.jobs.close(placement);
    placement.outcome.resolve(receipt);
  }

  /** Ends a lease that gave no usable result, and offers the job again. */
  #takeBack(placement: Placement, lease: Lease, fault?: string): void {
    this.jobs.dismiss(lease);
    placement.leases.delete(lease.id);
    if (placement.signal?.aborted) return this.jobs.fail(placement, placement.signal.reason);
    if (fault !== undefined) {
      const cause = fault.slice(0, LONGEST_FAULT).replace(/\.$/, "");
      const reason = `Worker ${lease.worker.name} could not do a job: ${cause}.`;
      this.#parcels.forget();
      this.post.observer.refused(reason, lease.worker);
      if (placement.faults.push({ worker: lease.worker, reason }) >= MOST_FAULTS) {
        const hint = "Remove that cause, then see how to go on with: gil run inspect ID";
        return this.jobs.fail(placement, refuse("worker-failed", `${reason} It was tried ${MOST_FAULTS} times.`, hint));
      }
    }
    this.jobs.enqueue(placement);
  }

  #channel({ id }: Lease, holder: "supervisor" | "worker"): Channel {
    const { link, store } = this.post;
    return { link, store, parcels: this.#parcels, subject: SUBJECTS.objects(id, holder) };
  }
}
