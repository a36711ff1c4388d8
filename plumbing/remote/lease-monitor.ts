import { formatDuration } from "../base/duration.ts";
import { findHoldup, type Holdup } from "./diagnose-stall.ts";
import { QUEUE, SUBJECTS } from "./link.ts";
import type { OpenJobs } from "./open-jobs.ts";
import type { Placement } from "./placement.ts";
import type { Post } from "./post.ts";
import { refuse } from "./refusals.ts";

/** Makes up for whatever was lost, finds out why if nothing is being run, and ends a wait that cannot succeed. */
export class LeaseMonitor implements Disposable {
  readonly #timer: ReturnType<typeof setInterval>;
  #holdup?: Holdup & { readonly since: number };
  #round?: Promise<void>;

  constructor(private readonly post: Post, private readonly jobs: OpenJobs) {
    this.#timer = setInterval(() => {
      this.#round ??= this.#tend().catch(jobs.failAll).finally(() => this.#round = undefined);
    }, post.link.beatMs);
  }

  setHoldup(holdup: Holdup | undefined): void {
    if (holdup?.cause === this.#holdup?.cause) return;
    this.#holdup = holdup && { ...holdup, since: performance.now() };
    this.post.observer.waiting(holdup ? this.#describeWait(holdup) : null);
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }

  /** A wait for the right keys is short, and ends in a refusal that gives the particulars. */
  #describeWait({ cause, remedy, isRefused }: Holdup): string {
    const patience = formatDuration(this.post.link.ackWaitMs);
    return isRefused ? `Waiting ${patience} for a worker with the right keys.` : `${cause} ${remedy}`;
  }

  async #tend(): Promise<void> {
    const { post: { link, signer, accepted }, jobs } = this;
    if (jobs.all.length === 0) return;
    if (link.isConnected) await this.#replaceLostTickets().catch(() => link.prepare()).catch(() => {});
    const isStalled = (): boolean => !link.isConnected || !jobs.leases.some((lease) => jobs.isLive(lease));
    const holdup = isStalled() ? await findHoldup(link, signer.keyId, accepted) : undefined;
    if (jobs.all.length === 0) return;
    this.setHoldup(isStalled() ? holdup : undefined);
    for (const placement of jobs.all) this.#review(placement);
  }

  async #replaceLostTickets(): Promise<void> {
    const { link, session } = this.post;
    const placements = this.jobs.all;
    const { state } = await link.manager.streams.info(QUEUE, { subjects_filter: SUBJECTS.ticket(session, "*") });
    for (const placement of placements) {
      if (!state.subjects?.[SUBJECTS.ticket(session, placement.job.id)]) this.jobs.enqueue(placement);
    }
  }

  #review(placement: Placement): void {
    const { ackWaitMs } = this.post.link;
    const [now, holdup] = [performance.now(), this.#holdup];
    const isOverdue = now >= placement.deadline + (this.jobs.isHeld(placement) ? ackWaitMs : 0);
    const isHopeless = holdup?.isRefused && now - holdup.since >= ackWaitMs;
    if (!isOverdue && !isHopeless) return;
    const causes = [
      isOverdue && "The time ran out while waiting for a worker.",
      placement.faults.at(-1)?.reason,
      holdup?.cause,
    ];
    const hint = holdup?.remedy ?? "Add workers, or raise the budget.";
    this.jobs.fail(placement, refuse("no-worker", causes.filter(Boolean).join(" "), hint));
  }
}
