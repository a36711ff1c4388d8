import { SUBJECTS } from "./link.ts";
import type { Answer, Ticket } from "./messages.ts";
import { inline } from "./payload.ts";
import type { Lease, Placement } from "./placement.ts";
import type { Post } from "./post.ts";

/** The server hands a job on after a whole deadline of silence, and by then its lease must have lapsed here. */
const LAPSES_AT = 0.75;

/** A supervisor's jobs that have no result yet. */
export class OpenJobs {
  readonly #placements = new Map<string, Placement>();

  constructor(private readonly post: Post) {}

  get all(): Placement[] {
    return [...this.#placements.values()];
  }

  get leases(): Lease[] {
    return this.all.flatMap(({ leases }) => [...leases.values()]);
  }

  get(id: string): Placement | undefined {
    return this.#placements.get(id);
  }

  add(placement: Placement): void {
    this.#placements.set(placement.job.id, placement);
    this.enqueue(placement);
  }

  /** A ticket that is lost, here or anywhere, is missed by the next round of tending. */
  enqueue({ job: { id } }: Placement): void {
    const { link, session, signer } = this.post;
    const ticket: Ticket = { kind: "ticket", session, job: id };
    if (this.#placements.has(id)) link.tell(SUBJECTS.ticket(session, id), signer.sign(ticket));
  }

  isLive({ heardAt }: Lease): boolean {
    return performance.now() - heardAt <= LAPSES_AT * this.post.link.ackWaitMs;
  }

  isHeld({ leases }: Placement): boolean {
    return leases.values().some((lease) => this.isLive(lease));
  }

  /** If this is lost, the answer to the worker's next beat says the same. */
  dismiss({ id, over }: Lease): void {
    const { link, signer } = this.post;
    if (over.signal.aborted) return;
    over.abort();
    const stop: Answer = { kind: "stop", lease: id };
    link.tell(SUBJECTS.lease(id), inline(signer.sign(stop)));
  }

  close(placement: Placement): void {
    this.#placements.delete(placement.job.id);
    for (const lease of placement.leases.values()) this.dismiss(lease);
  }

  fail(placement: Placement, error: unknown): void {
    this.close(placement);
    placement.outcome.reject(error);
  }

  readonly failAll = (error: unknown): void => {
    for (const placement of this.all) this.fail(placement, error);
  };
}
