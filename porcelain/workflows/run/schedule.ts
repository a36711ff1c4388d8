import { Frontier, type GraphNode, type TaskGraph } from "../../../plumbing/contract/task-graph.ts";

export interface Schedule<Task> {
  readonly limit: number;
  isDone(id: string): boolean;
  /** Resolves to whether the task is now done. One that is not holds back only its descendants. */
  run(task: Task): Promise<boolean>;
  /** Told of the first error, so that the tasks still running can be stopped. */
  onError(): void;
}

/** Starts each task the moment its dependencies are done. After an error it starts no more, awaits the rest, and throws it. */
export async function schedule<Task extends GraphNode>(graph: TaskGraph<Task>, plan: Schedule<Task>): Promise<void> {
  const frontier = new Frontier(graph, plan.isDone);
  const errors: unknown[] = [];
  let running = 0;
  let wake = (): void => {};

  async function start(task: Task): Promise<void> {
    running++;
    try {
      if (await plan.run(task)) frontier.complete(task);
    } catch (error) {
      if (errors.push(error) === 1) plan.onError();
    }
    running--;
    wake();
  }

  while (true) {
    const task = errors.length === 0 && running < plan.limit ? frontier.take() : undefined;
    if (task) start(task);
    else if (running > 0) await new Promise<void>((resolve) => wake = resolve);
    else break;
  }
  if (errors.length > 0) throw errors[0];
}
