import * as v from "valibot";
import { messageOf } from "./failure.ts";
import { MIB, readText, type Source } from "./input.ts";
import { exceededLimit } from "./json-limits.ts";
import { type Refusal, refusal } from "./refusal.ts";

export const LARGEST_JSON_INPUT = 16 * MIB;
const MOST_LINES = 250_000;
/** Listing every fault of a longer text could take seconds, and fill a screen. */
const LONGEST_EXPLAINED = 2000;

/** The value that the text holds. Throws a plain Error whose message gives each problem with its JSON path. */
export function parseJson<Value>(text: string, schema: v.GenericSchema<unknown, Value>): Value {
  const excess = exceededLimit(text);
  if (excess) throw new Error(`It ${excess}`);
  return parseOwnJson(text, schema);
}

/** The same for text that gil wrote, which may be of any size. */
export function parseOwnJson<Value>(text: string, schema: v.GenericSchema<unknown, Value>): Value {
  const parsed = v.safeParse(schema, JSON.parse(text), { abortEarly: text.length > LONGEST_EXPLAINED });
  if (parsed.success) return parsed.output;
  throw new Error(parsed.issues.map((issue) => `${v.getDotPath(issue) ?? "the value"}: ${issue.message}`).join("; "));
}

function tooLarge(problem: string): Refusal {
  return refusal("too-large", `${problem}.`, "Send less at a time.");
}

/** Every line of NDJSON, or a refusal at the first bad one. */
export function readJsonLines<Value>(
  source: Source,
  schema: v.GenericSchema<unknown, Value>,
  example: string,
): Value[] {
  const text = readText(source, LARGEST_JSON_INPUT);
  const lines = text.split("\n", MOST_LINES + 2);
  if (lines.length > MOST_LINES + 1) throw tooLarge(`${source.name} has more than ${MOST_LINES} lines`);
  if (exceededLimit(text)) {
    const index = lines.findIndex(exceededLimit);
    throw tooLarge(
      index < 0 ? `${source.name} ${exceededLimit(text)}` : `Line ${index + 1}: It ${exceededLimit(lines[index])}`,
    );
  }

  return lines.flatMap((line, index) => {
    try {
      return line.trim() === "" ? [] : [parseJson(line, schema)];
    } catch (error) {
      throw refusal("bad-input", `Line ${index + 1}: ${messageOf(error)}.`, `Send one object a line, like: ${example}`);
    }
  });
}
