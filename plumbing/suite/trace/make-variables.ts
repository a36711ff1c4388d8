/** Expands make's variables and its common functions. */
import { posix } from "node:path";
import type { TreeFiles } from "../../store/tree-files.ts";
import { absoluteFrom, expandGlob } from "./paths.ts";

const DEEPEST = 24;
const MOST_REFERENCES = 500_000;
const LONGEST_VALUE = 1 << 20;

const BUILT_IN = {
  "MAKE": "make",
  "CC": "cc",
  "CXX": "c++",
  "AR": "ar",
  "RM": "rm -f",
  "SHELL": "sh",
  ".SHELLFLAGS": "-c",
};

export function wordsOf(text: string = ""): string[] {
  return text.split(/\s+/).filter(Boolean);
}

/** What `%` stands for, if the word matches the pattern. */
export function stemOf(pattern: string, word: string): string | undefined {
  const [start, end] = pattern.split("%");
  if (end === undefined) return pattern === word ? "" : undefined;
  const isMatch = word.length >= start.length + end.length && word.startsWith(start) && word.endsWith(end);
  return isMatch ? word.slice(start.length, word.length - end.length) : undefined;
}

/** The places of a character that are inside no parentheses or braces. */
export function* outsideReferences(text: string, wanted: string, from: number = 0): Generator<number> {
  for (let index = from, depth = 0; index < text.length; index++) {
    if (depth === 0 && text[index] === wanted) yield index;
    else if ("({".includes(text[index])) depth++;
    else if (")}".includes(text[index])) depth--;
  }
}

function eachWord(text: string, change: (word: string) => string): string {
  return wordsOf(text).map(change).filter(Boolean).join(" ");
}

function patsubst(pattern: string, replacement: string, text: string): string {
  return eachWord(text, (word) => {
    const stem = stemOf(pattern.trim(), word);
    return stem === undefined ? word : replacement.trim().replace("%", () => stem);
  });
}

function matchesAny(patterns: string, word: string): boolean {
  return wordsOf(patterns).some((pattern) => stemOf(pattern, word) !== undefined);
}

const FUNCTIONS: ReadonlyMap<string, (...args: string[]) => string> = new Map(
  Object.entries<(...args: string[]) => string>({
    patsubst,
    "subst": (from, to, text) => text.replaceAll(from, () => to),
    "addprefix": (prefix, text) => eachWord(text, (word) => prefix.trim() + word),
    "addsuffix": (suffix, text) => eachWord(text, (word) => word + suffix.trim()),
    "basename": (text) => eachWord(text, (word) => word.replace(/\.[^./]*$/, "")),
    "notdir": (text) => eachWord(text, (word) => posix.basename(word)),
    "dir": (text) => eachWord(text, (word) => `${posix.dirname(word)}/`),
    "filter": (patterns, text) => eachWord(text, (word) => (matchesAny(patterns, word) ? word : "")),
    "filter-out": (patterns, text) => eachWord(text, (word) => (matchesAny(patterns, word) ? "" : word)),
    "findstring": (wanted, text) => (text.includes(wanted) ? wanted : ""),
    "firstword": (text) => wordsOf(text)[0] ?? "",
    "lastword": (text) => wordsOf(text).at(-1) ?? "",
    "strip": (text) => wordsOf(text).join(" "),
    "sort": (text) => [...new Set(wordsOf(text))].sort().join(" "),
    "if": (condition, then, otherwise) => (condition.trim() ? then : otherwise),
    "or": (...choices) => choices.find((choice) => choice.trim()) ?? "",
    // Left for the shell, which does the same with it.
    "shell": (...parts) => `$(${parts.filter(Boolean).join(",")})`,
    "info": () => "",
    "warning": () => "",
  }),
);

export class MakeVariables {
  readonly exported: Set<string>;
  /** Texts that are expanded when used. */
  readonly #own = new Map<string, string>();
  readonly #usage: { references: number };

  constructor(
    private readonly files: TreeFiles,
    private readonly folder: string,
    private readonly overrides: ReadonlyMap<string, string>,
    private readonly parent?: MakeVariables,
  ) {
    this.exported = new Set(parent?.exported);
    this.#usage = parent ? parent.#usage : { references: 0 };
    if (parent) return;
    const here = absoluteFrom(folder, "");
    for (const [name, value] of Object.entries({ ...BUILT_IN, CURDIR: here, PWD: here })) this.set(name, value);
  }

  child(): MakeVariables {
    return new MakeVariables(this.files, this.folder, this.overrides, this);
  }

  #definition(name: string): string | undefined {
    return this.overrides.get(name) ?? this.#own.get(name) ?? (this.parent && this.parent.#definition(name));
  }

  /** Gives a name a value that is not expanded again. */
  set(name: string, value: string): void {
    this.#own.set(name, value.split("$").join("$$"));
  }

  assign(name: string, operator: string, text: string): void {
    const present = this.#definition(name);
    if (operator.startsWith(":")) this.set(name, this.expand(text));
    else if (operator === "!=") this.set(name, `$(${this.expand(text)})`);
    else if (operator === "+=") this.#own.set(name, present ? `${present} ${text}` : text);
    else if (operator === "=" || present === undefined) this.#own.set(name, text);
  }

  expand(text: string, depth: number = 0): string {
    let result = "";
    let done = 0;
    for (let at = text.indexOf("$"); at >= 0 && result.length < LONGEST_VALUE; at = text.indexOf("$", done)) {
      const opener = text[at + 1] ?? "$";
      const closer = { "(": ")", "{": "}" }[opener];
      const [end = text.length] = closer ? outsideReferences(text, closer, at + 2) : [at + 1];
      const reference = closer ? text.slice(at + 2, end) : opener;
      result += text.slice(done, at) + (opener === "$" ? "$" : this.#reference(reference, depth + 1));
      done = end + 1;
    }
    return result + text.slice(done);
  }

  #reference(reference: string, depth: number): string {
    if (depth > DEEPEST || ++this.#usage.references > MOST_REFERENCES) return "";
    const [, name, operands] = /^([a-z-]+)\s+(.*)$/s.exec(reference) ?? [];
    if (name) return this.#call(name, operands, depth);

    const [, variable, from, to] = /^([^:]*)(?::([^=]*)=(.*))?/s.exec(this.expand(reference, depth))!;
    const value = this.expand(this.#definition(variable) ?? "", depth);
    if (from === undefined) return value;
    return from.includes("%") ? patsubst(from, to, value) : patsubst(`%${from}`, `%${to}`, value);
  }

  #call(name: string, operands: string, depth: number): string {
    const commas = [-1, ...outsideReferences(operands, ",")];
    const texts = commas.map((comma, index) => operands.slice(comma + 1, commas[index + 1]));
    const args = texts.map((text) => this.expand(text, depth));
    const inner = this.child();
    switch (name) {
      case "wildcard":
        return eachWord(args[0], (pattern) => expandGlob(this.files, this.folder, pattern).join(" "));
      case "abspath":
      case "realpath":
        return eachWord(args[0], (word) => absoluteFrom(this.folder, word));
      case "foreach":
        return eachWord(args[1], (word) => {
          inner.set(args[0].trim(), word);
          return inner.expand(texts.slice(2).join(","), depth);
        });
      case "call":
        for (const [index, value] of args.entries()) inner.set(String(index), value);
        return inner.expand(this.#definition(args[0].trim()) ?? "", depth);
      default:
        return FUNCTIONS.get(name)?.(...args, "", "") ?? `$(${name} ${args.join(",")})`;
    }
  }
}
