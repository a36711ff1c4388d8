/** Spoiled copies of changed code, to show that a test looks at what the code does. */
import type { FileChange } from "./files.ts";
import { type Mutation, mutationsOf } from "./mutations.ts";
import { type ChangedFile, productNodes, readChanges } from "./new-code.ts";
import { lastName, nameOf, pathOf } from "./shapes.ts";
import { ancestors, descendants, type Node, type Syntax } from "./tree.ts";

export interface Mutant {
  readonly path: string;
  readonly line: number;
  readonly description: string;
  /** The whole spoiled file. */
  readonly text: string;
}

export type MutantScope = "new-code" | "whole-files";

const MOST_MUTANTS = 50;

/** What is added to a mutation's rank. */
const PENALTY = { eachEarlierInFunction: 1.5, calledByNamed: 1.5, notNamed: 4, outsideFunctions: 1, oldCode: 2 };

interface Candidate extends Mutation {
  readonly syntax: Syntax;
  /** The nearest function that has a name, or else the whole file. */
  readonly owner: Node;
}

function candidatesIn({ syntax, isNew }: ChangedFile, scope: MutantScope): Candidate[] {
  const nodes = productNodes(syntax).filter((node) => scope === "whole-files" || isNew(node));
  return nodes.flatMap((node) => mutationsOf(node, syntax)).flatMap((mutation) => {
    const isOld = !isNew(mutation.node);
    if (isOld && scope === "new-code") return [];
    const owner = ancestors(mutation.node).find((each) => each.kind === "function" && nameOf(each) !== "");
    const rank = mutation.rank + (isOld ? PENALTY.oldCode : 0) + (owner ? 0 : PENALTY.outsideFunctions);
    return [{ ...mutation, rank, syntax, owner: owner ?? syntax.root }];
  });
}

/** How far each function is from those that the tests name. */
function distanceFromTests(files: readonly ChangedFile[], testTokens: readonly string[]): (owner: Node) => number {
  const named = new Set(testTokens);
  const functions = files.flatMap(({ syntax }) => productNodes(syntax).filter(({ kind }) => kind === "function"));
  const calls = functions.filter((each) => named.has(nameOf(each))).flatMap((each) => descendants(each));
  const called = new Set(calls.filter(({ kind }) => kind === "call").map((call) => lastName(pathOf(call))));
  return (owner) => {
    const name = owner.kind === "function" ? nameOf(owner) : "";
    if (named.has(name)) return 0;
    const isImplicit = /^(__\w+__|constructor|)$/.test(name);
    return called.has(name) || isImplicit ? PENALTY.calledByNamed : PENALTY.notNamed;
  };
}

function byRank(first: Candidate, second: Candidate): number {
  return first.rank - second.rank;
}

/** Those that an assertion is most likely to notice come first, spread over the functions. */
export async function mutantsOf(
  changes: readonly FileChange[],
  scope: MutantScope,
  testTokens: readonly string[] = [],
): Promise<Mutant[]> {
  const files = await readChanges(changes);
  const distanceOf = distanceFromTests(files, testTokens);
  const byOwner = Map.groupBy(files.flatMap((file) => candidatesIn(file, scope)), ({ owner }) => owner);
  const ranked = [...byOwner].flatMap(([owner, candidates]) => {
    return candidates.sort(byRank).map((candidate, earlier) => {
      return { ...candidate, rank: candidate.rank + distanceOf(owner) + earlier * PENALTY.eachEarlierInFunction };
    });
  });
  return ranked.sort(byRank).slice(0, MOST_MUTANTS).map(({ syntax, node, replacement, description }) => {
    const { path, text } = syntax;
    const before = text.slice(0, node.from);
    // `return(x)` must not become `returnNone`.
    const space = /\w/.test(before.slice(-1)) && /^\w/.test(replacement) ? " " : "";
    return {
      path,
      line: syntax.lineAt(node.from),
      description,
      text: before + space + replacement + text.slice(node.to),
    };
  });
}
