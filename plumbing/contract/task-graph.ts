export interface GraphNode {
  readonly id: string;
  readonly dependsOn: readonly string[];
}

/** Some of a graph's tasks: a bit for each, by its place in the contract. */
export type TaskSet = bigint;

/** Who depends on whom. Every dependency must name a task, and ids must be unique. */
export class TaskGraph<Task extends GraphNode> {
  /** Each task after all its dependencies, and otherwise as written. It lacks any task that is in or after a cycle. */
  readonly order: readonly Task[];
  readonly #index: ReadonlyMap<string, number>;
  readonly #dependants: Task[][];
  readonly #ancestors: TaskSet[] = [];

  constructor(readonly tasks: readonly Task[]) {
    this.#index = new Map(tasks.map(({ id }, index) => [id, index]));
    this.#dependants = tasks.map(() => []);
    for (const task of tasks) {
      for (const id of new Set(task.dependsOn)) this.#dependants[this.#index.get(id)!].push(task);
    }

    const order: Task[] = [];
    const frontier = new Frontier(this);
    for (let task = frontier.take(); task; task = frontier.take()) {
      this.#ancestors[this.indexOf(task.id)] = task.dependsOn.reduce((all, id) => all | this.#withAncestors(id), 0n);
      order.push(task);
      frontier.complete(task);
    }
    this.order = order;
  }

  indexOf(id: string): number {
    return this.#index.get(id) ?? -1;
  }

  dependantsOf(id: string): readonly Task[] {
    return this.#dependants[this.indexOf(id)];
  }

  setOf(id: string): TaskSet {
    return 1n << BigInt(this.indexOf(id));
  }

  /** In dependency order. */
  membersOf(set: TaskSet): Task[] {
    return set === 0n ? [] : this.order.filter(({ id }) => set & this.setOf(id));
  }

  /** In dependency order, leaving out `apartFrom` and its own ancestors. */
  ancestorsOf(id: string, apartFrom?: string): Task[] {
    const leftOut = apartFrom === undefined ? 0n : this.#withAncestors(apartFrom);
    return this.membersOf(this.#ancestors[this.indexOf(id)] & ~leftOut);
  }

  /** The tasks that are neither this one, nor its ancestors, nor its descendants. */
  unrelatedTo(id: string): TaskSet {
    const own = this.setOf(id);
    const descendants = this.#ancestors.reduce((all, ancestors, at) => {
      return ancestors & own ? all | (1n << BigInt(at)) : all;
    }, 0n);
    return BigInt.asUintN(this.tasks.length, ~(this.#withAncestors(id) | descendants));
  }

  /** A task with its ancestors. */
  #withAncestors(id: string): TaskSet {
    return this.#ancestors[this.indexOf(id)] | this.setOf(id);
  }
}

/** The tasks whose dependencies are all done. */
class Frontier<Task extends GraphNode> {
  readonly #waitingOn = new Map<string, number>();
  /** The first in the contract is last. */
  readonly #ready: Task[] = [];

  constructor(private readonly graph: TaskGraph<Task>) {
    for (const task of graph.tasks.toReversed()) {
      const count = new Set(task.dependsOn).size;
      if (count === 0) this.#ready.push(task);
      else this.#waitingOn.set(task.id, count);
    }
  }

  take(): Task | undefined {
    return this.#ready.pop();
  }

  complete({ id }: Task): void {
    for (const dependant of this.graph.dependantsOf(id)) {
      const count = this.#waitingOn.get(dependant.id)! - 1;
      this.#waitingOn.set(dependant.id, count);
      if (count !== 0) continue;
      const position = this.graph.indexOf(dependant.id);
      const before = this.#ready.findLastIndex((other) => this.graph.indexOf(other.id) > position);
      this.#ready.splice(before + 1, 0, dependant);
    }
  }
}
