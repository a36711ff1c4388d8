/** Follows names to their values, and computes expressions that are the same on every run. */
import { memoized } from "./parse.ts";
import {
  argumentsOf,
  assignmentsOf,
  isAssignment,
  lastName,
  operatorOf,
  parametersOf,
  pathOf,
  receiverOf,
  stringValue,
  unwrapped,
} from "./shapes.ts";
import { ancestors, countUpTo, descendants, enclosing, type Node, operands } from "./tree.ts";

interface Assignments {
  readonly ends: number[];
  /** Undefined for an update such as `+=`. */
  readonly values: (Node | undefined)[];
}

function macroValueOf(node: Node): { target: Node; value: Node }[] {
  const [directive, target, value] = node.children;
  return directive?.text === "#define" && value ? [{ target, value }] : [];
}

/** What each name is given in a function or file, outside the functions in it. */
const assignmentsIn = memoized((scope: Node): ReadonlyMap<string, Assignments> => {
  const byName = new Map<string, Assignments>();
  for (const node of descendants(scope, ({ kind }) => kind !== "function")) {
    const isStep = /^(IncDec|Update|Postfix)/.test(node.type) && node.kind === "other";
    const steps = isStep ? operands(node).map((target) => ({ target, value: undefined })) : macroValueOf(node);
    const isUpdate = node.kind === "assign" && !/^:?=/.test(operatorOf(node));
    for (const { target, value } of isAssignment(node) ? assignmentsOf(node) : steps) {
      if (target.kind !== "name") continue;
      const known = byName.get(target.text) ?? { ends: [], values: [] };
      known.ends.push(value?.to ?? node.to);
      known.values.push(isUpdate ? undefined : value);
      byName.set(target.text, known);
    }
  }
  return byName;
});

function assignmentsTo(use: Node): Assignments | undefined {
  const name = lastName(pathOf(use));
  const isQualifiedConstant = use.kind === "member" && /^[A-Z_][A-Z\d_]+$/.test(name);
  if (use.kind !== "name" && !isQualifiedConstant) return undefined;
  for (const scope of ancestors(use).filter(({ kind, parent }) => kind === "function" || !parent)) {
    if (scope.parent && parametersOf(scope).includes(name)) return undefined;
    const found = assignmentsIn(scope).get(name);
    if (found) return found;
  }
  return undefined;
}

/** What a name was last given before this use of it. */
export function latestValueOf(use: Node): Node | undefined {
  const found = assignmentsTo(use);
  if (!found) return undefined;
  const value = found.values[Math.max(0, countUpTo(found.ends, use.from) - 1)];
  const isBeingDefined = value && use.from < value.to && enclosing(value, "function") === enclosing(use, "function");
  return isBeingDefined ? undefined : value;
}

/** What a name stands for, if it is assigned only once. Any other expression stands for itself. */
export function resolved(expression: Node): Node {
  const node = unwrapped(expression);
  const values = assignmentsTo(node)?.values;
  return values?.length === 1 && values[0] ? unwrapped(values[0]) : node;
}

/** A constant as the list of the single values in it. The number 20 and the text "20" are the same. */
export type Constant = readonly string[];

export const EMPTY_LIST = "[]";

const LONGEST_VALUE = 10_000;
const MOST_VALUES = 200;
const DEEPEST_FOLD = 40;

const CONVERSION =
  /^(int|float|str|bool|bytes|list|tuple|set|frozenset|approx|of|asList|valueOf|from|parseInt|resolve|freeze|string|u?int\d+|float\d+|[A-Z]\w*)$/;
const CONVERTING_METHOD = /^(to_string|to_owned|to_vec|into|toString|clone|encode)$/;

const ARITHMETIC: ReadonlyMap<string, (left: number, right: number) => number> = new Map([
  ["+", (left, right) => left + right],
  ["-", (left, right) => left - right],
  ["*", (left, right) => left * right],
  ["/", (left, right) => left / right],
  ["//", (left, right) => Math.floor(left / right)],
  ["%", (left, right) => left % right],
  ["**", (left, right) => left ** right],
  ["<<", (left, right) => left * 2 ** right],
  ["|", (left, right) => left | right],
  ["^", (left, right) => left ^ right],
]);

export function isNumeric(value: string): boolean {
  return /^-?\d+(\.\d+)?(e[-+]\d+)?$/.test(value);
}

function numberValue(text: string): string {
  const digits = text.trim().replace(/[_']/g, "");
  const bare = digits.replace(/^0x/i.test(digits) ? /([iu](\d+|size)|[nlu]+)$/i : /([iuf](\d+|size)|[nlufd]+)$/i, "");
  return Number.isNaN(Number(bare)) ? text : String(Number(bare));
}

function foldCall(call: Node, fold: (node: Node) => Constant | undefined): Constant | undefined {
  const path = pathOf(call);
  const given = argumentsOf(call);
  const receiver = receiverOf(call);
  if (given.length === 0 && receiver && CONVERTING_METHOD.test(lastName(path))) return fold(receiver);
  if (path === "vec") return fold(operands(call).at(-1)!);
  const converts = CONVERSION.test(lastName(path)) && !/Err|Exception|errors\./.test(path) && call.type !== "Command";
  // In Go, a capital says only that the function is exported.
  const isGoFunction = call.type === "CallExpr" && /^[A-Z]/.test(lastName(path));
  return converts && !isGoFunction && given.length > 0 ? foldAll(given, fold) : undefined;
}

function foldAll(nodes: readonly Node[], fold: (node: Node) => Constant | undefined): Constant | undefined {
  const values: string[] = [];
  for (const node of nodes) {
    const constant = fold(node);
    if (!constant || values.push(...constant) > MOST_VALUES) return undefined;
  }
  return values;
}

function foldOperation(node: Node, fold: (node: Node) => Constant | undefined): Constant | undefined {
  const sides = operands(node);
  const values = foldAll(sides, fold);
  if (!values || values.length !== sides.length || values.length === 0) return undefined;
  const operator = operatorOf(node);
  const isText = sides.some((side) => resolved(side).kind === "string") || !values.every(isNumeric);
  if (isText) {
    return (operator === "+" || operator === "") && values.join("").length < LONGEST_VALUE
      ? [values.join("")]
      : undefined;
  }
  const [left, right] = values.length === 1 ? [0, Number(values[0])] : values.map(Number);
  const result = ARITHMETIC.get(operator)?.(left, right);
  return result === undefined ? undefined : [String(result)];
}

const folded = new WeakMap<Node, Constant | undefined>();

export function constantOf(node: Node, depth: number = 0): Constant | undefined {
  if (depth > DEEPEST_FOLD) return undefined;
  if (!folded.has(node)) folded.set(node, computeConstant(node, (inner) => constantOf(inner, depth + 1)));
  return folded.get(node);
}

function computeConstant(node: Node, fold: (node: Node) => Constant | undefined): Constant | undefined {
  if (node.type === "PreprocArg") return [/^\s*"(.*)"\s*$/.exec(node.text)?.[1] ?? numberValue(node.text)];
  if (node.type === "ContinuedString" || node.type === "ConcatenatedString") return foldOperation(node, fold);
  switch (node.kind) {
    case "number":
      return [numberValue(node.text)];
    case "string":
      return [stringValue(node)];
    case "boolean":
      return [node.text.toLowerCase()];
    case "null":
      return ["null"];
    case "unary":
    case "binary":
      return foldOperation(node, fold);
    case "list":
      return operands(node).length === 0 ? [EMPTY_LIST] : foldAll(operands(node), fold);
    case "pair":
      return operands(node).length === 2 ? fold(operands(node)[1]) : undefined;
    case "call":
      return foldCall(node, fold);
  }
  if (node.kind === "name" && ["undefined", "None"].includes(node.text)) return ["null"];
  const value = resolved(node);
  return value === node ? undefined : fold(value);
}
