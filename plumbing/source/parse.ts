import { MIB } from "../base/input.ts";
import { type Language, languageOf, type SourceFile } from "./files.ts";
import { GRAMMARS } from "./grammars.ts";
import { lezerTree } from "./lezer-tree.ts";
import { countUpTo, descendants, type Node, type Syntax } from "./tree.ts";

export const LARGEST_SOURCE = MIB;

/** By text, oldest first. Several analyses read the same few files. */
const recent = new Map<string, Syntax>();
let recentSize = 0;

/** Undefined for a file that is too large, or in a language that has no parser. Syntax errors become nodes. */
export async function parse(file: SourceFile): Promise<Syntax | undefined> {
  const { path, text } = file;
  const language = languageOf(file);
  if (!language || text.length > LARGEST_SOURCE) return undefined;
  const known = recent.get(text);
  if (known?.path === path) return known;

  const root = await rootOf(file, language);
  if (!root) return undefined;
  const lineEnds = Array.from(text.matchAll(/\n/g), ({ index }) => index);
  const lineAt = (offset: number): number => countUpTo(lineEnds, offset - 1) + 1;
  return remember({ path, text, language, root, nodes: descendants(root), lineAt });
}

async function rootOf({ path, text }: SourceFile, language: Language): Promise<Node | undefined> {
  try {
    if (language === "shell") return (await import("./shell-tree.ts")).shellTree(text);
    return lezerTree(text, await GRAMMARS[language].load(path), GRAMMARS[language]);
  } catch (error) {
    // A parser ran out of stack.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function remember(syntax: Syntax): Syntax {
  if (!recent.has(syntax.text)) recentSize += syntax.text.length;
  recent.set(syntax.text, syntax);
  for (const text of recent.keys()) {
    if (recentSize <= LARGEST_SOURCE) break;
    recent.delete(text);
    recentSize -= text.length;
  }
  return syntax;
}

/** `compute`, run once for each tree or node that is still in use. */
export function memoized<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key) => {
    if (!values.has(key)) values.set(key, compute(key));
    return values.get(key)!;
  };
}
