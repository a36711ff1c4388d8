/** Finds what `JSON.parse` accepts without a word, and names places in a JSON value. */
import { type JSONPath, visit } from "jsonc-parser";

/** Twice what a contract needs. */
const DEEPEST = 16;

export const REPEATED = "is given twice";

/** The schema library passes over these names, where it would report any other unknown field. */
const INHERITED_NAMES = new Set(["__proto__", "prototype", "constructor"]);

export interface JsonProblem {
  /** A JSON path, such as `$.writer.tasks[2].id`. */
  readonly path: string;
  readonly message: string;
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

function nameProblem(earlierNames: Set<string>, name: string): string | undefined {
  if (earlierNames.has(name)) return REPEATED;
  earlierNames.add(name);
  return INHERITED_NAMES.has(name) ? "is not a field here." : undefined;
}

export interface JsonInspection {
  /** What parsing hides: repeated keys, broken characters and too great a depth. */
  readonly problems: readonly JsonProblem[];
  /** Roughly how many values the text holds. Infinite if not all of it was inspected. */
  readonly values: number;
}

/** `json` must be valid, and within `exceededLimit`, since the parser recurses. No more than `enough` problems are given. */
export function inspectJson(json: string, enough: number): JsonInspection {
  const namesAtEachLevel: Set<string>[] = [];
  const problems: JsonProblem[] = [];
  let values = 0;
  let isStopped = false;

  function report(pathOf: () => JSONPath, message: string | undefined): void {
    if (!message || isStopped) return;
    problems.push({ path: jsonPath(pathOf()), message });
    isStopped = problems.length === enough;
  }

  function checkText(text: unknown, pathOf: () => JSONPath): void {
    if (typeof text === "string" && !text.isWellFormed()) report(pathOf, "holds half of a surrogate pair");
  }

  function enter(pathOf: () => JSONPath): void {
    if (namesAtEachLevel.push(new Set()) <= DEEPEST) return;
    report(pathOf, "is nested too deeply");
    isStopped = true;
  }

  visit(json, {
    onObjectBegin: (_offset, _length, _line, _column, pathOf) => enter(pathOf),
    onArrayBegin: (_offset, _length, _line, _column, pathOf) => enter(pathOf),
    onObjectEnd: () => namesAtEachLevel.pop(),
    onArrayEnd: () => namesAtEachLevel.pop(),
    onObjectProperty(name, _offset, _length, _line, _column, objectPathOf): void {
      const pathOf = (): JSONPath => [...objectPathOf(), name];
      checkText(name, pathOf);
      report(pathOf, nameProblem(namesAtEachLevel.at(-1)!, name));
    },
    onLiteralValue: (value, _offset, _length, _line, _column, pathOf) => checkText(value, pathOf),
    onSeparator(character): void {
      if (character === ",") values++;
    },
  });
  return { problems, values: isStopped ? Infinity : values };
}
