/** Code as tokens, which comments, docstrings and layout do not change. */
import type { FileChange } from "./files.ts";
import { parse } from "./parse.ts";
import { isDocstring } from "./shapes.ts";
import { descendants, type Node, type Syntax } from "./tree.ts";

/** A trailing comma or an optional semicolon, which formatters add and remove. */
function isLayout(token: Node, { language }: Syntax): boolean {
  if (token.kind !== "token") return false;
  const { kind, type, children } = token.parent!;
  if (token.text === ";") return language !== "rust" && kind !== "loop" && !type.startsWith("For");
  const isTrailing = token.text === "," && children.at(-2) === token && children.at(-3)?.kind !== "token";
  return isTrailing && (kind === "list" || kind === "arguments" || kind === "parameters");
}

function isCodeNode(node: Node, syntax: Syntax): boolean {
  return !isDocstring(node) && !(node.parent && isLayout(node, syntax));
}

/** The nodes without children, in order. */
export function tokensOf(node: Node, syntax: Syntax): Node[] {
  const all = descendants(node, (inner) => !isDocstring(inner));
  return all.filter((each) => each.children.length === 0 && each !== syntax.root && isCodeNode(each, syntax));
}

/** The same for `'a'` and `"a"`, where they mean the same. */
export function spellingOf(token: Node, { language }: Syntax): string {
  const text = token.text.replaceAll("\r\n", "\n");
  const hasEitherQuote = token.kind === "string" && (language === "python" || language === "javascript");
  return hasEitherQuote && /^'[^'"\\]*'$/.test(text) ? `"${text.slice(1, -1)}"` : text;
}

/** Tokens with their nesting, since indentation and line ends carry meaning in some languages. */
function outlineOf(syntax: Syntax): string {
  const outline: (string | number)[] = [];
  function visit(node: Node, depth: number): void {
    if (!isCodeNode(node, syntax)) return;
    outline.push(depth, node.children.length > 0 ? node.type : spellingOf(node, syntax));
    for (const child of node.children) visit(child, depth + 1);
  }
  for (const child of syntax.root.children) visit(child, 0);
  return JSON.stringify(outline);
}

/** Whether only comments, docstrings or layout differ. False when gil cannot tell. */
export async function isSameCode({ path, before, after }: FileChange): Promise<boolean> {
  if (before === undefined || after === undefined) return false;
  const [old, present] = [await parse({ path, text: before }), await parse({ path, text: after })];
  return old !== undefined && present !== undefined && outlineOf(old) === outlineOf(present);
}
