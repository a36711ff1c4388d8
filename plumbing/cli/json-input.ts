import * as v from "valibot";
import { messageOf } from "./failure.ts";
import { MIB, readText, type Source } from "./input.ts";
import { refusal } from "./refusal.ts";

const LARGEST_INPUT = 16 * MIB;
const DEEPEST_NESTING = 64;

function nestsDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => nestsDeeperThan(levels - 1, child));
}

/** The value that the text holds. Throws a plain Error whose message gives each problem with its JSON path. */
export function parseJson<Value>(text: string, schema: v.GenericSchema<unknown, Value>): Value {
  const value: unknown = JSON.parse(text);
  if (nestsDeeperThan(DEEPEST_NESTING, value)) throw new Error(`It nests more than ${DEEPEST_NESTING} levels deep`);
  const parsed = v.safeParse(schema, value);
  if (parsed.success) return parsed.output;
  throw new Error(parsed.issues.map((issue) => `${v.getDotPath(issue) ?? "the value"}: ${issue.message}`).join("; "));
}

/** Every line of NDJSON, or a refusal at the first bad one. */
export function readJsonLines<Value>(
  source: Source,
  schema: v.GenericSchema<unknown, Value>,
  example: string,
): Value[] {
  return readText(source, LARGEST_INPUT).split("\n").flatMap((line, index) => {
    try {
      return line.trim() === "" ? [] : [parseJson(line, schema)];
    } catch (error) {
      throw refusal("bad-input", `Line ${index + 1}: ${messageOf(error)}.`, `Send one object a line, like: ${example}`);
    }
  });
}
