/** Turns a shell script's tree into the common one. A command is a call, and `[ a = b ]` is a comparison. */
import { parse, type SyntaxNode } from "unbash";
import { ALL_TEXT, branch, DEEPEST, type Kind, leaf, type Node, type Span, spanOf, withTokens } from "./tree.ts";

const KINDS: Partial<Record<SyntaxNode["type"], Kind>> = {
  Script: "block",
  CompoundList: "block",
  BraceGroup: "block",
  Subshell: "block",
  Statement: "statement",
  Function: "function",
  If: "if",
  Elif: "if",
  Case: "switch",
  CaseItem: "case",
  For: "loop",
  ArithmeticFor: "loop",
  While: "loop",
  AndOr: "binary",
  TestBinary: "binary",
  TestLogical: "binary",
  ArithmeticBinary: "binary",
  TestUnary: "unary",
  TestNot: "unary",
  ArithmeticUnary: "unary",
  ArithmeticTernary: "ternary",
  TestCommand: "group",
  TestGroup: "group",
  ArithmeticCommand: "group",
  ArithmeticExpansion: "group",
  ArithmeticGroup: "group",
  ArrayValue: "list",
  HereDocBody: "template",
};

const TOKEN = /#.*|\w+|-\w+|[()[\]{}]|[^\s\w()[\]{}\\#]+/g;
const EXPANSIONS = /Expansion$|Substitution$/;

function isSyntaxNode(value: unknown): value is SyntaxNode {
  return typeof value === "object" && value !== null && "type" in value && "pos" in value;
}

/** The parser computes some of these on demand, so they cannot be found by listing a node's keys. */
const CHILD_KEYS =
  `commands command prefixes name prefix suffix redirects clause then elif else wordlist body word items
  pattern initialize test update expression left right operand operands consequent alternate value elements index target
  script parts`.split(/\s+/);

function partsOf(node: SyntaxNode): SyntaxNode[] {
  // A script in nested backquotes has positions in a text of its own.
  if (node.type === "Script" && node.source !== undefined) return [];
  const values = CHILD_KEYS.flatMap((key) => (node as unknown as Record<string, unknown>)[key]);
  const parts = [...new Set(values.filter(isSyntaxNode))];
  return parts.sort((first, second) => first.pos - second.pos);
}

/** What is expanded in a word, whether or not it is in quotes. */
function expansionsIn(node: SyntaxNode): SyntaxNode[] {
  return partsOf(node).flatMap((part) => EXPANSIONS.test(part.type) ? [part] : expansionsIn(part));
}

export function shellTree(source: string): Node {
  function join(kind: Kind, type: string, span: Span, children: readonly Node[]): Node {
    const all = withTokens(source, span, children, kind === "template" ? ALL_TEXT : TOKEN);
    const isComment = (child: Node): boolean => child.kind === "token" && /^#(?!!)/.test(child.text);
    return branch(source, kind, type, span, kind === "template" ? all : all.filter((child) => !isComment(child)));
  }

  function convert(node: SyntaxNode, depth: number): Node {
    const span = { from: node.pos, to: node.end };
    const below = (parts: readonly SyntaxNode[]): Node[] => parts.map((part) => convert(part, depth + 1));
    if (depth > DEEPEST) return leaf(source, "token", node.type, span);
    switch (node.type) {
      case "SimpleExpansion":
      case "ParameterExpansion":
        return leaf(source, "name", node.type, span);
      case "Word":
      case "HereDocBody":
      case "ArithmeticWord":
        return word(node.type, span, below(expansionsIn(node)));
      case "Assignment": {
        const name = leaf(source, "name", "Word", { from: node.pos, to: node.pos + node.name.length });
        return join("assign", node.type, span, [name, ...below(partsOf(node))]);
      }
      case "Command":
        return command(span, below(partsOf(node)), node.name?.pos);
      case "Function":
        return join("function", node.type, span, [asKind("name", convert(node.name, depth)), ...below([node.body])]);
      case "CaseItem": {
        const patterns = below(node.pattern);
        const label = patterns.length > 0 ? [join("label", "Patterns", spanOf(patterns), patterns)] : [];
        return join("case", node.type, span, [...label, ...below([node.body])]);
      }
      case "HereDoc":
        return branch(source, "other", node.type, span, [leaf(source, "token", "", span), ...below([node.body])]);
    }
    const parts = below(partsOf(node));
    const kind = KINDS[node.type] ?? "other";
    return parts.length > 0 || kind === "block" && node.type === "Script" && node.source === undefined
      ? join(kind, node.type, span, parts)
      : leaf(source, "token", node.type, span);
  }

  function word(type: string, span: Span, expansions: readonly Node[]): Node {
    const text = source.slice(span.from, span.to);
    if (expansions.length === 0) {
      const unquoted = type === "ArithmeticWord" ? "name" : "string";
      return leaf(source, /^-?\d+$/.test(text) ? "number" : unquoted, type, span);
    }
    const [first] = expansions;
    if (text === first.text) return first;
    return join(text === `"${first.text}"` ? "group" : "template", type, span, expansions);
  }

  function asKind(kind: Kind, node: Node): Node {
    return node.children.length === 0 ? { ...node, kind } : node;
  }

  function command(span: Span, parts: readonly Node[], namePosition: number | undefined): Node {
    const at = parts.findIndex((part) => part.from === namePosition);
    if (at < 0) return parts.length === 1 ? parts[0] : join("other", "Command", span, parts);
    const [name, ...rest] = parts.slice(at);
    const compared = name.text === "[" ? rest.slice(0, -1) : name.text === "test" ? rest : [];
    if (compared.length === 3 && /^(!?==?|-(eq|ne|lt|le|gt|ge))$/.test(compared[1].text)) {
      const comparison = join("binary", "TestBinary", spanOf(compared), [compared[0], compared[2]]);
      return join("group", "TestCommand", span, [comparison]);
    }
    const list = rest.length > 0 ? [join("arguments", "Arguments", spanOf(rest), rest)] : [];
    const prefix = parts.slice(0, at).map((part) => branch(source, "attribute", "Prefix", part, [part]));
    return join("call", "Command", span, [...prefix, asKind("name", name), ...list]);
  }

  // Same length, so that positions hold.
  const plain = source.replace(/^\uFEFF/, " ").replaceAll("\r\n", " \n");
  return convert({ ...parse(plain), pos: 0, end: source.length }, 0);
}
