import { posix } from "node:path";
import { type Check, commandOf } from "./check.ts";

const SEPARATOR = /[;&|()]+/;
const PREFIX = /^(\w+=.*|-.*|\d+[smh]?|!|env|time|timeout|exec|npx|uv|poetry|run)$/;
const INTERPRETER = /^((ba|da|z)?sh|node|deno|bun|tsx|python[\d.]*|ruby|perl|php)$/;
const RELATIVE_PATH = /^(?!\/|\.\.\/)[\w.@+/-]+$/;
const CHECKING_NAME = /(^|[._-])(tests?|checks?|verify|accept(ance)?|smoke|lint|bench(mark)?|measure|ci)([._-]|$)/i;

function scriptOf(command: string): string | undefined {
  const words = command.trim().split(/\s+/).map((word) => word.replace(/^(["'])(.*)\1$/, "$2"));
  const [program = "", operand = ""] = words.filter((word) => !PREFIX.test(word));
  const isInterpreted = INTERPRETER.test(posix.basename(program));
  const script = isInterpreted ? operand : program;
  const looksLikeFile = script.includes("/") || (isInterpreted && /\.\w+$/.test(script));
  return looksLikeFile && RELATIVE_PATH.test(script) ? posix.normalize(script) : undefined;
}

/** The project's own files that a check runs as programs, as far as its words show. */
export function scriptsOf(check: Check): string[] {
  return commandOf(check).split(SEPARATOR).flatMap((command) => scriptOf(command) ?? []);
}

/** In `.gitignore` syntax. It matches at any depth, since the check may change folder first. */
export function scriptPattern(script: string): string {
  return `**/${script}`;
}

/** The scripts to pin. Only the name tells `sh verify.sh`, which judges the code, from `node main.js`, which is the code. */
export function checkingScripts(checks: readonly Check[]): string[] {
  return checks.flatMap(scriptsOf).filter((script) => CHECKING_NAME.test(posix.basename(script))).map(scriptPattern);
}
