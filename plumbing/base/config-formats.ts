/** Reads the formats of a project's own settings, any of which may be malformed. */
import * as jsonc from "jsonc-parser";
import * as toml from "smol-toml";

export type Table = Record<string, unknown>;

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function valueAt(root: unknown, ...keys: readonly string[]): unknown {
  return keys.reduce((value, key) => (isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined), root);
}

export function tableAt(root: unknown, ...keys: readonly string[]): Table {
  const value = valueAt(root, ...keys);
  return isTable(value) ? value : {};
}

/** A list's strings, or a string by itself. */
export function stringsIn(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

/** Allows comments and trailing commas. No text is an empty table, and a malformed one is undefined. */
export function parseJsonc(text: string = "{}"): Table | undefined {
  const errors: jsonc.ParseError[] = [];
  try {
    const value: unknown = jsonc.parse(text, errors, { allowTrailingComma: true });
    return errors.length === 0 && isTable(value) ? value : undefined;
  } catch (error) {
    // The parser recurses once for each level of nesting.
    if (!(error instanceof RangeError)) throw error;
  }
}

export function parseToml(text: string = ""): Table | undefined {
  try {
    return toml.parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof toml.TomlError)) throw error;
  }
}

export function linesOf(text: string): string[] {
  return text.split(/\r?\n/);
}

/** As Python's configparser reads it, where an indented line continues a value. Keys above every section are in "". */
export function parseIni(text: string = ""): Record<string, Record<string, string>> {
  const sections: Record<string, Record<string, string>> = Object.create(null);
  let section: Record<string, string> = sections[""] = Object.create(null);
  let open: { key: string; depth: number } | undefined;

  for (const line of linesOf(text)) {
    const content = line.trim();
    if (content === "" || "#;".includes(content[0])) continue;
    const depth = line.length - line.trimStart().length;
    const header = /^\[(.+)\]/.exec(content);
    if (open && depth > open.depth) {
      section[open.key] = `${section[open.key]}\n${content}`.trim();
    } else if (header) {
      section = sections[header[1]] ??= Object.create(null);
      open = undefined;
    } else {
      const [, key, value] = /^([^=:]*)[=:]?(.*)$/s.exec(content)!;
      open = { key: key.trim(), depth };
      section[open.key] = value.trim();
    }
  }
  return sections;
}

/** Equal for equal data, whatever the order of its keys. An empty table is the same as none. */
export function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isTable(value) || value instanceof Date) return value === undefined ? "" : JSON.stringify(String(value));
  const entries = Object.entries(value).map(([key, inner]) => [key, canonical(inner)]).filter(([, inner]) => inner);
  return entries.length === 0 ? "" : `{${entries.map(([key, inner]) => `${key}:${inner}`).sort().join()}}`;
}
