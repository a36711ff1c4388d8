import type { TaskGraph } from "../../../plumbing/contract/task-graph.ts";
import type { TreeId } from "../../../plumbing/store/id.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { diffTrees } from "../../../plumbing/store/tree-diff.ts";
import { type Edit, editTree, shallow } from "../../../plumbing/store/tree-edit.ts";
import { storedTrees } from "../../../plumbing/store/tree.ts";
import type { TaskResult } from "./state.ts";
import type { Task } from "./tasks.ts";

/** Puts finished tasks' changes together. They are always applied in the graph's order, so timing cannot matter. */
export class Merger {
  readonly #edits = new Map<string, [string, Edit][]>();

  constructor(
    private readonly store: Store,
    private readonly graph: TaskGraph<Task>,
    private readonly base: TreeId,
    private readonly resultOf: (id: string) => TaskResult,
  ) {}

  /** The base with the output of the task's ancestors, and of nothing else. */
  inputOf({ id, dependsOn }: Task): TreeId {
    const [parent] = dependsOn;
    if (parent === undefined) return this.base;
    return this.#applyChanges(this.resultOf(parent).output, this.graph.ancestorsOf(id, parent));
  }

  candidate(): TreeId {
    const { order } = this.graph;
    return order.length === 1 ? this.resultOf(order[0].id).output : this.#applyChanges(this.base, order);
  }

  #applyChanges(tree: TreeId, tasks: readonly Task[]): TreeId {
    return editTree(this.store, tree, new Map(tasks.flatMap(({ id }) => this.#editsOf(id))));
  }

  #editsOf(id: string): [string, Edit][] {
    if (!this.#edits.has(id)) {
      const { input, output } = this.resultOf(id);
      const differences = diffTrees(storedTrees(this.store.objects), input, output);
      this.#edits.set(id, differences.map(({ path, after }) => [path, shallow(after)]));
    }
    return this.#edits.get(id)!;
  }
}
