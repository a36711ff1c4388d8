/** Turns a Lezer grammar's tree into the common one. */
import type { Parser, TreeCursor } from "@lezer/common";
import type { Grammar } from "./grammars.ts";
import { ALL_TEXT, branch, DEEPEST, isOperand, type Kind, leaf, type Node, spanOf, withTokens } from "./tree.ts";

const LEAVES: ReadonlySet<string> = new Set(["name", "number", "string", "boolean", "null", "token", "comment"]);
const TOKEN = /\w+|[()[\]{},;]|[^\s\w()[\]{},;\\]+/g;

/** Comments that a compiler, the kernel or a test runner reads. */
const DIRECTIVE = /^(#!|\/\/go:|\/\/ \+build |\/\/export )/;

/** Rust's grammar leaves a macro's arguments as tokens. Most are expressions, and parse as such after these words. */
const MACRO_PREFIXES: ReadonlyMap<string, string> = new Map([
  ["ParenthesizedTokens", "const A:T=f"],
  ["BracketedTokens", "const A:T="],
]);
const DEEPEST_MACRO = 40;

export function lezerTree(source: string, parser: Parser, { roles }: Grammar): Node {
  function convert(cursor: TreeCursor, shift: number, depth: number, parentType: string): Node[] {
    const { name: type } = cursor;
    const span = { from: cursor.from + shift, to: cursor.to + shift };
    const role = depth > DEEPEST ? "token" : roles.get(type);
    if (role === "comment" && DIRECTIVE.test(source.slice(span.from, span.to))) {
      return [leaf(source, "token", type, span)];
    }
    if (role && role !== "inline" && LEAVES.has(role)) return [leaf(source, role, type, span)];

    const prefix = parentType === "MacroInvocation" && depth < DEEPEST_MACRO && MACRO_PREFIXES.get(type);
    const expression = prefix && parseAfter(prefix, source.slice(span.from, span.to), parser);
    if (expression) return convert(expression, span.from - prefix.length, depth, "");

    const parsed: Node[] = [];
    if (cursor.firstChild()) {
      do for (const child of convert(cursor, shift, depth + 1, type)) parsed.push(child); while (cursor.nextSibling());
      cursor.parent();
    }
    if (role === "template" && parsed.every((child) => child.children.length === 0)) {
      return [leaf(source, "string", type, span)];
    }
    if (parsed.length === 0 && role !== "block") {
      return [leaf(source, role === "type" || role === "error" || role === "other" ? role : "token", type, span)];
    }
    const children = withTokens(source, span, parsed, role === "template" ? ALL_TEXT : TOKEN);
    if (role === "inline" || (type === "Element" && children.length === 1)) return children;
    const kind = refine(role ?? "other", children);
    return [branch(source, kind, type, span, regroup(source, kind, children))];
  }
  // The grammars take a byte-order mark for a letter.
  return convert(parser.parse(source.replace(/^\uFEFF/, " ")).cursor(), 0, 0, "")[0];
}

function parseAfter(prefix: string, text: string, parser: Parser): TreeCursor | undefined {
  const tree = parser.parse(`${prefix}${text};`);
  for (const cursor = tree.cursor(); cursor.next();) if (cursor.type.isError) return undefined;
  const openingBracket = tree.resolve(prefix.length + 1, -1);
  return openingBracket.parent?.cursor();
}

/** Tells apart the things for which a grammar has one name. */
function refine(kind: Kind, children: readonly Node[]): Kind {
  if (kind === "member" && children.at(-1)!.text === "]") return "index";
  if (kind === "pair" && children.some((child) => child.kind === "parameters")) return "function";
  if (kind === "binary" && children.some((child) => child.text === "as" && child.kind === "token")) return "group";
  if (kind === "declare" && !children.some((child) => child.text === "=" || child.text === ":=")) return "other";
  return kind;
}

/** Adds the nodes that some grammars lack. */
function regroup(source: string, kind: Kind, children: Node[]): Node[] {
  if (kind === "list" || kind === "arguments") return groupPairs(source, children);
  return kind === "block" && children.some((child) => child.kind === "label") ? groupCases(source, children) : children;
}

/** `key: value` and `keyword=value`. */
function groupPairs(source: string, children: readonly Node[]): Node[] {
  const grouped: Node[] = [];
  for (let index = 0; index < children.length; index++) {
    const three = children.slice(index, index + 3);
    const isPair = three.length === 3 && [":", "="].includes(three[1].text) && isOperand(three[0]);
    grouped.push(isPair ? branch(source, "pair", "Pair", spanOf(three), three) : children[index]);
    if (isPair) index += 2;
  }
  return grouped;
}

/** A label, with the statements up to the next one. */
function groupCases(source: string, children: readonly Node[]): Node[] {
  const runs: Node[][] = [];
  for (const child of children) {
    const continues = runs.at(-1)?.[0].kind === "label" && child.kind !== "label" && child.text !== "}";
    if (continues) runs.at(-1)!.push(child);
    else runs.push([child]);
  }
  return runs.map((run) => run[0].kind === "label" ? branch(source, "case", "Case", spanOf(run), run) : run[0]);
}
