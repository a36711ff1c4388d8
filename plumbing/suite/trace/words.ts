/** The values of a shell's words, as far as they are known before it runs. */
import { posix } from "node:path";
import type { Command, CommandArgument, ParsedScript, Word, WordPart } from "unbash";
import { absoluteFrom, ROOT, UNKNOWN } from "./paths.ts";

export interface Scope {
  readonly folder: string;
  readonly variables: ReadonlyMap<string, string>;
  /** `$0`, then the arguments. */
  readonly positional: readonly string[];
}

function parameter(name: string, scope: Scope): string | undefined {
  if (name === "PWD") return absoluteFrom(scope.folder, "");
  if (name === "BASH_SOURCE") return scope.positional[0];
  if (name === "@" || name === "*") return scope.positional.slice(1).join(" ");
  return /^\d+$/.test(name) ? scope.positional[Number(name)] ?? "" : scope.variables.get(name);
}

/** Knows the ways in which a script finds its own folder, such as `$(cd "$(dirname "$0")/.." && pwd)`. */
function outputOf(script: ParsedScript | undefined, scope: Scope): string {
  const commands = (script?.commands ?? []).flatMap(({ command }) =>
    command.type === "AndOr" ? command.commands : command
  );
  let { folder } = scope;
  for (const command of commands) {
    const [program, ...args] = command.type === "Command" ? argvOf(command, scope) : [];
    const operand = args.at(-1) ?? "";
    if (program === "dirname") return posix.dirname(operand);
    if (program === "pwd") return absoluteFrom(folder, "");
    if (program === "realpath" || program === "readlink") return absoluteFrom(folder, operand);
    if (program === "git" && operand === "--show-toplevel") return ROOT;
    if (program !== "cd") break;
    folder = absoluteFrom(folder, operand);
  }
  return UNKNOWN;
}

function valueOfPart(part: WordPart, scope: Scope): string {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return part.value;
    case "Glob":
      return part.text;
    case "DoubleQuoted":
      return part.parts.map((inner) => valueOfPart(inner, scope)).join("");
    case "SimpleExpansion":
      return parameter(part.text.slice(1), scope) ?? UNKNOWN;
    case "ParameterExpansion": {
      const { operation, prefix } = part;
      const value = prefix ? UNKNOWN : parameter(part.parameter, scope);
      if (!operation) return value ?? UNKNOWN;
      const hasDefault = operation.type === "Default" && /[-=]$/.test(operation.operator);
      if (hasDefault) return value || valueOf(operation.operand, scope);
      return value && part.text.endsWith("%/*}") ? posix.dirname(value) : UNKNOWN;
    }
    case "CommandExpansion":
      return outputOf(part.script, scope);
    default:
      return UNKNOWN;
  }
}

const LONGEST_VALUE = 1 << 16;

export function valueOf(word: Word, scope: Scope): string {
  const value = word.parts?.map((part) => valueOfPart(part, scope)).join("") ?? word.value;
  return value.length > LONGEST_VALUE ? UNKNOWN : value;
}

/** The arguments that one word becomes. */
export function fieldsOf(word: CommandArgument, scope: Scope): string[] {
  if (word.type === "Assignment") {
    return [`${word.name}=${word.value.type === "Word" ? valueOf(word.value, scope) : UNKNOWN}`];
  }
  if (word.text === '"$@"' || word.text === '"${@}"') return scope.positional.slice(1);
  const isSplit = word.parts?.some(({ type }) => type === "SimpleExpansion" || type === "ParameterExpansion");
  const value = valueOf(word, scope);
  return isSplit ? value.split(/\s+/).filter(Boolean) : [value];
}

export function argvOf({ name, args }: Command, scope: Scope): string[] {
  return name ? [name, ...args].flatMap((word) => fieldsOf(word, scope)) : [];
}

/** The name and value in `NAME=value`. */
export function assignmentIn(word: string): [string, string] | undefined {
  const match = /^([A-Za-z_]\w*)=(.*)$/s.exec(word);
  return match ? [match[1], match[2]] : undefined;
}
