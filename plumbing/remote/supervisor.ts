import { messageOf } from "../base/failure.ts";
import { ifPossible } from "../base/files.ts";
import { append } from "../journal/append.ts";
import type { Executed, ProcessRequest } from "../sandbox/execute.ts";
import type { Executor } from "../sandbox/executor.ts";
import { SANDBOX } from "../sandbox/process/events.ts";
import { DEFAULT_TIMEOUT_MS } from "../sandbox/process/supervise.ts";
import { Coordinator } from "./coordinator.ts";
import { LeaseMonitor } from "./lease-monitor.ts";
import type { Job, Setting } from "./messages.ts";
import { OpenJobs } from "./open-jobs.ts";
import { Placement } from "./placement.ts";
import type { Post } from "./post.ts";

/** Workers are told at once, and get the time for cleanup in which to say that their process is gone. */
function passOnCancelling({ link }: Post, jobs: OpenJobs, placement: Placement): Disposable {
  const { signal, job } = placement;
  const resources = new DisposableStack();
  const giveUp = (): void => jobs.fail(placement, signal!.reason);
  const cancel = (): void => {
    if (!jobs.isHeld(placement) || !link.isConnected) return giveUp();
    for (const lease of placement.leases.values()) jobs.dismiss(lease);
    resources.adopt(setTimeout(giveUp, job.cleanupMs), clearTimeout);
  };
  signal?.addEventListener("abort", cancel);
  resources.defer(() => signal?.removeEventListener("abort", cancel));
  if (signal?.aborted) cancel();
  return resources;
}

/** Runs any number of processes on workers. Each is journaled here, as one on this machine would be. */
export function remoteExecutor(post: Post, setting: Setting): { execute: Executor } & Disposable {
  const { store, link } = post;
  const jobs = new OpenJobs(post);
  const resources = new DisposableStack();
  resources.use(new Coordinator(post, jobs, resources.use(new LeaseMonitor(post, jobs))));
  link.closed.addEventListener("abort", () => jobs.failAll(link.closed.reason));

  async function execute(request: ProcessRequest): Promise<Executed> {
    const { tree, argv, writable, outputLimit, cleanupMs, owner, signal, timeoutMs = DEFAULT_TIMEOUT_MS } = request;
    link.closed.throwIfAborted();
    const id = crypto.randomUUID();
    const job: Job = { id, owner: { ...owner }, tree, argv, writable, outputLimit, cleanupMs, setting };
    const objects = setting.sent.paths.length > 0 ? [tree, setting.sent.tree] : [tree];
    append(store, SANDBOX, [{ type: "process.dispatched", data: { id, argv, tree, owner }, objects }]);

    const placement = new Placement(job, performance.now() + timeoutMs, signal);
    jobs.add(placement);
    using _cancellable = passOnCancelling(post, jobs, placement);
    try {
      return await placement.outcome.promise;
    } catch (error) {
      const unstarted = { type: "process.unstarted", data: { id, cause: messageOf(error) } } as const;
      if (!placement.wasGranted) ifPossible(() => append(store, SANDBOX, [unstarted]));
      throw error;
    }
  }

  return { execute, [Symbol.dispose]: () => resources.dispose() };
}
