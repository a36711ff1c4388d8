import type { Ignore } from "ignore";
import { encode } from "../base/text.ts";
import { nameOf, parentPath } from "../store/tree.ts";

/** One ignore file's patterns, anchored at the top folder and spelt in bytes. */
export type Patterns = readonly string[];

/** What the last pattern that matches a path says, or undefined if none does. All in an ignored folder is ignored. */
export type Matcher = (path: string, isFolder: boolean) => "ignored" | "included" | undefined;

const WILDCARD = /\*|\?|\\.|\[[!^]?[\w.-]+\]|\s+$/s;
/** Brackets before the last slash, and `**` inside a name, can make the last name in a pattern mean something else. */
const UNUSUAL = /\[.*\/.|[^/]\*\*|\*\*[^/]/s;

type Compiled = WeakMap<Patterns, { readonly rules: Ignore; readonly prefilter: RegExp }>;
const [caseSensitive, caseInsensitive]: Compiled[] = [new WeakMap(), new WeakMap()];

/** git matches bytes, so `?` and `[é]` mean one byte of a character. */
function asBytes(text: string): string {
  return text.replace(/\P{ASCII}/gu, (character) => String.fromCharCode(...encode(character)));
}

/** Ignore-file lines, rewritten to mean the same when read from the top folder instead of from `folder`. */
export function anchoredPatterns(folder: string, text: string | undefined): Patterns {
  const lines = (text ?? "").split(/\r?\n/).filter((line) => !/^(#|!?\/? *\r?$)/.test(line));
  if (folder === "") return lines.map(asBytes);
  const prefix = folder.replace(/[\\*?[]/g, "\\$&");
  return lines.map((line) => {
    const [, negation, pattern] = /^(!?)(.*)$/s.exec(line)!;
    const isAnchored = /\/(?! *\r?$)/.test(pattern);
    return asBytes(`${negation}/${prefix}/${isAnchored ? pattern.replace(/^\//, "") : `**/${pattern}`}`);
  });
}

/** An expression for the longest text that a name must hold to match the pattern. Empty if that is hard to tell. */
function requiredText(pattern: string): string {
  const body = pattern.replace(/^!/, "").replace(/\/$/, "");
  const pieces = nameOf(body).split(WILDCARD);
  if (UNUSUAL.test(body) || pieces.some((piece) => /[[\]\\]/.test(piece))) return "";
  const longest = pieces.reduce((best, piece, index) => (piece.length > pieces[best].length ? index : best), 0);
  if (pieces[longest] === "") return "";
  return (longest === 0 ? "^" : "") + RegExp.escape(pieces[longest]) + (longest === pieces.length - 1 ? "$" : "");
}

/**
 * A matcher for the files' patterns, in order. Asynchronous only because the pattern library is slow to load. It tries
 * every pattern on every path, so it is asked only about the few names that pass a quick prefilter.
 */
export async function matcherFor(files: readonly Patterns[], ignoresCase: boolean = false): Promise<Matcher> {
  const { default: ignore } = await import("ignore");
  const options = { ignorecase: ignoresCase, allowRelativePaths: true };
  const compiled = ignoresCase ? caseInsensitive : caseSensitive;
  const all = ignore(options);
  const prefilters = files.filter((patterns) => patterns.length > 0).map((patterns) => {
    if (!compiled.has(patterns)) {
      const prefilter = new RegExp(patterns.map(requiredText).join("|"), ignoresCase ? "i" : "");
      compiled.set(patterns, { rules: ignore(options).add(patterns), prefilter });
    }
    all.add(compiled.get(patterns)!.rules);
    return compiled.get(patterns)!.prefilter;
  });
  if (prefilters.length === 0) return () => undefined;

  return (text, isFolder) => {
    const path = asBytes(text);
    const [parent, name] = [parentPath(path), nameOf(path)];
    if (!prefilters.some((prefilter) => prefilter.test(name))) {
      return parent && all.test(`${parent}/`).ignored ? "ignored" : undefined;
    }
    const { ignored, unignored } = all.test(isFolder ? `${path}/` : path);
    return ignored ? "ignored" : unignored ? "included" : undefined;
  };
}
