import type { ContractProblem } from "./contract-rules.ts";

/** Twice what a contract needs. */
const DEEPEST = 16;

export const REPEATED = "is given twice";

/** The schema library passes over these names, where it would report any other unknown field. */
const INHERITED_NAMES = new Set(["__proto__", "prototype", "constructor"]);

/** An object or array that is still open, and where in it the reading has got to. */
interface Level {
  key: string | number;
  readonly names: Set<string>;
}

/** A path is repeated for each problem below it. */
function shortened(key: unknown): unknown {
  return typeof key === "string" && key.length > 200 ? `${key.slice(0, 40).toWellFormed()}...` : key;
}

export function jsonPath(keys: readonly unknown[]): string {
  const step = (key: unknown): string =>
    typeof key === "string" && /^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  return `$${keys.map(shortened).map(step).join("")}`;
}

/** The strings, with their quotes, and the punctuation of valid JSON. */
function* tokensOf(json: string): Generator<string> {
  let opened: number | undefined;
  // One pattern for a whole string would overflow the stack on a long one.
  for (const { 0: mark, index } of json.matchAll(/\\.|["{}[\],:]/g)) {
    if (opened === undefined && mark === '"') opened = index;
    else if (opened === undefined) yield mark;
    else if (mark === '"') {
      yield json.slice(opened, index + 1);
      opened = undefined;
    }
  }
}

function nameProblem(level: Level, name: string): string | undefined {
  if (level.names.has(name)) return REPEATED;
  level.names.add(name);
  return INHERITED_NAMES.has(name) ? "is not a field here." : undefined;
}

export interface Survey {
  /** What parsing hides: repeated keys, broken characters and too great a depth. */
  readonly problems: readonly ContractProblem[];
  /** Roughly how many values the text holds. */
  readonly values: number;
}

/** `json` must be valid. It stops once it has found `enough` problems. */
export function surveyJson(json: string, enough: number): Survey {
  const levels: Level[] = [];
  const problems: ContractProblem[] = [];
  const here = (message: string): ContractProblem => ({ path: jsonPath(levels.map(({ key }) => key)), message });
  let [values, lastString] = [0, ""];

  for (const token of tokensOf(json)) {
    const level = levels.at(-1)!;
    let message: string | undefined;
    if (token === "{" || token === "[") {
      if (levels.length === DEEPEST) return { problems: [...problems, here("is nested too deeply")], values: Infinity };
      levels.push({ key: token === "[" ? 0 : "", names: new Set() });
    } else if (token === "}" || token === "]") levels.pop();
    else if (token === ":") message = nameProblem(level, level.key = lastString);
    else if (token === ",") {
      values++;
      if (typeof level.key === "number") level.key++;
    } else {
      lastString = token.includes("\\") ? JSON.parse(token) : token.slice(1, -1);
      if (!lastString.isWellFormed()) message = "holds half of a surrogate pair";
    }
    if (message && problems.push(here(message)) === enough) return { problems, values: Infinity };
  }
  return { problems, values };
}
