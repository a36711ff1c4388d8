/** Finds what a change added or altered. Code that was only moved, re-indented or re-wrapped is not new. */
import { diffArrays } from "diff";
import type { FileChange } from "./files.ts";
import { parse } from "./parse.ts";
import { isRustTestItem } from "./rust-tests.ts";
import { spellingOf, tokensOf } from "./tokens.ts";
import { countUpTo, descendants, type Kind, type Node, type Syntax } from "./tree.ts";

export interface ChangedFile {
  readonly syntax: Syntax;
  readonly old?: Syntax;
  /** Whether any of it is new. */
  isNew(node: Node): boolean;
}

/** What is compared in place of a line: a statement without those nested in it, or an item of a list. */
interface Unit {
  readonly text: string;
  readonly tokens: readonly Node[];
}

const HOLDS_UNITS: ReadonlySet<Kind> = new Set(["block", "case", "list"]);
const PUNCTUATION: ReadonlySet<string> = new Set([",", ";", "{", "}"]);

/** Past this the diff gives up, which keeps it linear. Units are then matched in order of appearance. */
const MOST_EDITS = 1000;

function unitsOf(syntax: Syntax | undefined): Unit[] {
  if (!syntax) return [];
  const tokens = tokensOf(syntax.root, syntax).filter(({ text }) => !PUNCTUATION.has(text));
  const byOwner = Map.groupBy(tokens, (token) => {
    let owner = token;
    while (!HOLDS_UNITS.has(owner.parent?.kind ?? "block")) owner = owner.parent!;
    return owner;
  });
  return Array.from(byOwner.values(), (tokens) => {
    return { tokens, text: tokens.map((token) => spellingOf(token, syntax)).join(" ") };
  });
}

function compare(old: Unit[], present: Unit[]): { removed: Unit[]; added: Unit[] } {
  if (old.length === 0 || present.length === 0) return { removed: old, added: present };
  const parts = diffArrays(old, present, { comparator: (a, b) => a.text === b.text, maxEditLength: MOST_EDITS });
  if (!parts) return { removed: old, added: present };
  return {
    removed: parts.flatMap((part) => part.removed ? part.value : []),
    added: parts.flatMap((part) => part.added ? part.value : []),
  };
}

/** Each file that still exists and can be parsed. Code may have moved from any of the changes to any other. */
export async function readChanges(changes: readonly FileChange[]): Promise<ChangedFile[]> {
  const compared = [];
  for (const { path, before, after } of changes) {
    const old = before === undefined ? undefined : await parse({ path, text: before });
    const syntax = after === undefined ? undefined : await parse({ path, text: after });
    compared.push({ syntax, old, ...compare(unitsOf(old), unitsOf(syntax)) });
  }
  const unclaimed = Map.groupBy(compared.flatMap(({ removed }) => removed), ({ text }) => text);
  return compared.flatMap(({ syntax, old, added }) => {
    if (!syntax) return [];
    const written = added.filter(({ text }) => unclaimed.get(text)?.pop() === undefined);
    const starts = written.flatMap(({ tokens }) => tokens.map(({ from }) => from)).sort((a, b) => a - b);
    const isNew = ({ from, to }: Node): boolean => countUpTo(starts, to - 1) > countUpTo(starts, from - 1);
    return [{ syntax, old, isNew }];
  });
}

/** The nodes of a source file, apart from Rust's inline tests. */
export function productNodes(syntax: Syntax): readonly Node[] {
  return syntax.language === "rust" ? descendants(syntax.root, (node) => !isRustTestItem(node)) : syntax.nodes;
}
