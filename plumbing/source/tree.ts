/** One syntax tree for every language, so that each analysis is written once. */
import type { Language } from "./files.ts";

export type Kind =
  | "block"
  | "class"
  | "function"
  | "parameters"
  | "attribute"
  | "import"
  | "type"
  | "statement"
  | "if"
  | "switch"
  | "case"
  | "label"
  | "loop"
  | "return"
  | "throw"
  | "assert"
  | "assign"
  | "declare"
  | "call"
  | "arguments"
  | "ternary"
  | "binary"
  | "unary"
  | "group"
  | "member"
  | "index"
  | "list"
  | "pair"
  | "template"
  | "name"
  | "number"
  | "string"
  | "boolean"
  | "null"
  | "token"
  | "comment"
  | "error"
  | "other";

export interface Node {
  readonly kind: Kind;
  /** The parser's own name for the node. */
  readonly type: string;
  readonly from: number;
  readonly to: number;
  readonly text: string;
  /** Together they hold all of the node's text but comments and layout. */
  readonly children: readonly Node[];
  parent?: Node;
}

export interface Syntax {
  readonly path: string;
  readonly language: Language;
  readonly text: string;
  readonly root: Node;
  /** Every node, parents first, in the order of the text. */
  readonly nodes: readonly Node[];
  lineAt(offset: number): number;
}

/** A deeper node is kept as one token, so that no walk overflows the stack or takes quadratic time. */
export const DEEPEST = 150;

export type Span = Pick<Node, "from" | "to">;

const NO_CHILDREN: readonly Node[] = [];

export function leaf(source: string, kind: Kind, type: string, { from, to }: Span): Node {
  return { kind, type, from, to, text: source.slice(from, to), children: NO_CHILDREN, parent: undefined };
}

export function branch(source: string, kind: Kind, type: string, span: Span, children: readonly Node[]): Node {
  const node = { ...leaf(source, kind, type, span), children };
  for (const child of children) child.parent = node;
  return node;
}

export function spanOf(nodes: readonly Span[]): Span {
  return { from: nodes[0].from, to: nodes.at(-1)!.to };
}

/** Parsers leave out some keywords and punctuation. This adds a token for each match of `token` between the children. */
export function withTokens(source: string, span: Span, children: readonly Node[], token: RegExp): Node[] {
  const all: Node[] = [];
  let reached = span.from;
  function fillUpTo(end: number): void {
    if (end <= reached) return;
    for (const { 0: text, index } of source.slice(reached, end).matchAll(token)) {
      all.push(leaf(source, "token", "", { from: reached + index, to: reached + index + text.length }));
    }
  }
  for (const child of children) {
    fillUpTo(child.from);
    if (child.kind !== "comment") all.push(child);
    reached = Math.max(reached, child.to);
  }
  fillUpTo(span.to);
  return all;
}

/** For `withTokens`, inside a string, where white space is not layout. */
export const ALL_TEXT = /[^]+/g;

/** The node and all below it, parents first, apart from what is below a node that `enters` refuses. */
export function descendants(node: Node, enters: (inner: Node) => boolean = () => true): Node[] {
  const all: Node[] = [];
  function visit(each: Node): void {
    all.push(each);
    if (each === node || enters(each)) each.children.forEach(visit);
  }
  visit(node);
  return all;
}

export function leaves(node: Node): Node[] {
  return descendants(node).filter((each) => each.children.length === 0 && each.text !== "");
}

/** Nearest first. */
export function ancestors(node: Node): Node[] {
  const all: Node[] = [];
  for (let each = node.parent; each; each = each.parent) all.push(each);
  return all;
}

export function enclosing(node: Node, kind: Kind): Node | undefined {
  let each = node.parent;
  while (each && each.kind !== kind) each = each.parent;
  return each;
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.from <= inner.from && inner.to <= outer.to;
}

export function childOf(node: Node, kind: Kind): Node | undefined {
  return node.children.find((child) => child.kind === kind);
}

export function hasToken(node: Node, text: string): boolean {
  return node.children.some((child) => child.kind === "token" && child.text === text);
}

const NOT_OPERANDS: ReadonlySet<Kind> = new Set(["token", "type", "attribute", "error"]);

export function isOperand(node: Node): boolean {
  return !NOT_OPERANDS.has(node.kind);
}

/** The children that are expressions or statements. */
export function operands(node: Node): Node[] {
  return node.children.filter(isOperand);
}

/** How many of the ascending numbers are at most `limit`. */
export function countUpTo(ascending: readonly number[], limit: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ascending[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
