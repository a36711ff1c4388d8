import { canonical, isTable, parseIni, parseJsonc, parseToml, type Table, valueAt } from "../../base/config-formats.ts";

/** A file's text, or undefined for no file. */
export type Text = string | undefined;

/** A part of one file that decides what a check runs, or how it judges. */
export interface Setting {
  readonly path: string;
  /** In plain words, such as `the "test" script`. */
  readonly what: string;
  /** Where it is, if the file is JSON. */
  readonly jsonKeys?: readonly string[];
  /** Whether going from one text of the file to the other leaves it as it was, or only adds tests or sources to it. */
  isKept(old: Text, present: Text): boolean | Promise<boolean>;
}

export function isSubset(some: readonly unknown[], all: readonly unknown[]): boolean {
  const present = new Set(all.map(canonical));
  return some.every((item) => present.has(canonical(item)));
}

/** Which of a tool's keys matter. Both patterns match a key's own name, at any depth. */
export interface KeyRules {
  /** Those that change only what the tool prints or writes. */
  readonly ignored?: RegExp;
  /** Lists of what to check, to which more may be added. */
  readonly growing?: RegExp;
}

export function isSameData(old: unknown, present: unknown, rules: KeyRules = {}, key: string = ""): boolean {
  if (key === "$schema" || rules.ignored?.test(key)) return true;
  if (rules.growing?.test(key) && Array.isArray(old) && Array.isArray(present)) return isSubset(old, present);
  const areTables = [old, present].every((value) => value === undefined || isTable(value));
  if (!areTables) return canonical(old) === canonical(present);
  const keys = Object.keys({ ...old as Table, ...present as Table });
  return keys.every((name) => isSameData(valueAt(old, name), valueAt(present, name), rules, name));
}

export type Format = "json" | "toml" | "ini";

/** An INI value is a list of words, however it is spread over lines. */
function parseIniWords(text: Text): Table {
  const wordsIn = (section: Record<string, string>): Table =>
    Object.fromEntries(Object.entries(section).map(([key, value]) => [key, value.split(/[\s,]+/).filter(Boolean)]));
  return Object.fromEntries(Object.entries(parseIni(text)).map(([name, section]) => [name, wordsIn(section)]));
}

const PARSERS: Record<Format, (text: Text) => Table | undefined> = {
  json: parseJsonc,
  toml: parseToml,
  ini: parseIniWords,
};

/** Compares two texts as data. A malformed text is the same only as itself. */
export function comparingData(format: Format, isKept: (old: Table, present: Table) => boolean): Setting["isKept"] {
  return (old, present) => {
    const [before, after] = [old, present].map((text) => PARSERS[format](text));
    return before && after ? isKept(before, after) : old === present;
  };
}
