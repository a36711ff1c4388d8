/** Every small graph of tasks, with answers about it that were found by brute force. */
import type { GraphNode } from "../../plumbing/contract/task-graph.ts";

export interface GraphCase {
  readonly tasks: GraphNode[];
  /** The first valid order of all 120. */
  readonly order: string[];
  precedes(from: string, to: string): boolean;
}

const IDS = [..."abcde"];
const EDGES = IDS.flatMap((to, index) => IDS.slice(0, index).map((from) => from + to));

function permutations(items: string[]): string[][] {
  if (items.length === 0) return [[]];
  return items.flatMap((first, index) => permutations(items.toSpliced(index, 1)).map((rest) => [first, ...rest]));
}

function hasPath(edges: readonly string[], from: string, to: string): boolean {
  return edges.some(([start, end]) => start === from && (end === to || hasPath(edges, end, to)));
}

/** All 1,024 forward graphs, each listed three ways. */
export function* everyGraph(): Generator<GraphCase> {
  for (const listing of ["abcde", "edcba", "cedab"]) {
    const orders = permutations([...listing]);
    for (let bits = 0; bits < 1 << EDGES.length; bits++) {
      const edges = EDGES.filter((_, index) => (bits >> index) & 1);
      const tasks = [...listing].map((id) => ({ id, dependsOn: IDS.filter((from) => edges.includes(from + id)) }));
      const order = orders.find((each) => edges.every(([from, to]) => each.indexOf(from) < each.indexOf(to)))!;
      yield { tasks, order, precedes: (from, to) => hasPath(edges, from, to) };
    }
  }
}
