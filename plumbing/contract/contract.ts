import * as v from "valibot";
import { didYouMean } from "../base/did-you-mean.ts";
import { messageOf } from "../base/failure.ts";
import { MIB } from "../base/input.ts";
import { exceededLimit } from "../base/json-limits.ts";
import { type Refusal, refusal } from "../base/refusal.ts";
import { keyIdOf, parsePublicKey } from "../evidence/signing-key.ts";
import { treePathOf } from "../store/project-path.ts";
import { type ContractProblem, isCommand, normalKey, problemsIn, profileOf } from "./contract-rules.ts";
import { ContractSchema, type Profile, type WrittenContract } from "./contract-schema.ts";
import { inspectJson, jsonPath } from "../base/json-problems.ts";

export const LARGEST_CONTRACT = 8 * MIB;
const MOST_PROBLEMS_SHOWN = 50;
/** Finding every fault among more values than this would take seconds, so the search ends at the first. */
const MOST_VALUES_EXPLAINED = 50_000;
const NOT_AN_ARRAY = "must be an object, not an array";

/** Normalised: two ways of writing the same contract give equal values. */
export interface Contract extends Omit<WrittenContract, "$schema"> {
  readonly schemaVersion: "gil.run.v1";
  readonly profile: Profile;
}

export function workerKeyIds({ workerKeys = [] }: Contract): string[] {
  return workerKeys.map((pem) => keyIdOf(parsePublicKey(pem, "workerKeys")));
}

export function badContract(problems: readonly ContractProblem[]): Refusal {
  const lines = problems.slice(0, MOST_PROBLEMS_SHOWN).map(({ path, message }) => `  ${path} ${message}`);
  if (problems.length > lines.length) lines.push("  and more");
  return refusal(
    "bad-contract",
    `The contract was not accepted:\n${lines.join("\n")}`,
    "Correct it, then check it with: gil parse-contract FILE",
  );
}

function fieldNames(schema: unknown, names: Set<string> = new Set()): Set<string> {
  const { entries = {}, options = [], item, wrapped } = schema as {
    entries?: object;
    options?: unknown[];
    item?: unknown;
    wrapped?: unknown;
  };
  Object.keys(entries).forEach((name) => names.add(name));
  for (const inner of [...Object.values(entries), ...options, item, wrapped]) {
    if (inner instanceof Object) fieldNames(inner, names);
  }
  return names;
}

function messageFor(issue: v.BaseIssue<unknown>, key: unknown): string {
  if (issue.type === "never") {
    const known = [...fieldNames(ContractSchema)].filter((name) => name !== key);
    return `is not a field here.${didYouMean(String(key), known)}`;
  }
  if (issue.input === undefined) return "is required";
  const isLibrarys = issue.message.startsWith("Invalid ");
  return isLibrarys
    ? `must be ${issue.expected?.replaceAll(/[()]/g, "").replaceAll("|", "or")}, not ${issue.received.slice(0, 40)}`
    : issue.message;
}

function* problemsOf(
  issues: readonly v.BaseIssue<unknown>[],
  above: readonly unknown[] = [],
): Generator<ContractProblem> {
  for (const issue of issues) {
    const keys = [...above, ...(issue.path ?? []).map(({ key }) => key)];
    // Of the forms that a writer can take, the one that got furthest is the one that was meant.
    const deeper = issue.issues?.filter((inner) =>
      inner.path && !(Array.isArray(issue.input) && inner.type === "variant")
    ) ?? [];
    if (deeper.length > 0) yield* problemsOf(deeper, keys);
    else yield { path: jsonPath(keys), message: messageFor(issue, keys.at(-1)) };
  }
}

/** The schema library takes an array for an object, and so lets one pass where every field is optional. */
function arraysForObjects(value: unknown): ContractProblem[] {
  const { budget, workspace } = Object(value);
  return Object.entries({ budget, workspace }).filter(([, field]) => Array.isArray(field)).map(([name]) => {
    return { path: jsonPath([name]), message: NOT_AN_ARRAY };
  });
}

function parseValue(text: string): unknown {
  const excess = text.length > LARGEST_CONTRACT ? `is larger than ${LARGEST_CONTRACT / MIB} MiB` : exceededLimit(text);
  if (excess) throw badContract([{ path: "$", message: excess }]);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw badContract([{ path: "$", message: `is not JSON: ${messageOf(error)}` }]);
  }
}

function normalPaths(paths: readonly string[]): string[] {
  return [...new Set(paths.map((path) => treePathOf(path) || "."))].sort();
}

function normalWriter(writer: WrittenContract["writer"]): WrittenContract["writer"] {
  if (isCommand(writer) || writer.kind !== "command-dag") return writer;
  const tasks = writer.tasks.map((task) => {
    return { ...task, dependsOn: [...new Set(task.dependsOn)].sort(), writablePaths: normalPaths(task.writablePaths) };
  });
  return { ...writer, tasks };
}

function normalise({ $schema: _forEditors, workerKeys = [], ...written }: WrittenContract): Contract {
  return {
    ...written,
    schemaVersion: "gil.run.v1",
    profile: profileOf(written.writer),
    writablePaths: normalPaths(written.writablePaths),
    writer: normalWriter(written.writer),
    ...(workerKeys.length > 0 && { workerKeys: [...new Set(workerKeys.map((pem) => normalKey(pem)!))].sort() }),
  };
}

/** The fields that have the right shape, so that the rules can be tried on them although others do not. */
function soundFields({ output, issues }: v.SafeParseResult<typeof ContractSchema>): Partial<WrittenContract> {
  const unsound = new Set(issues?.map(({ path }) => path?.[0].key));
  if (unsound.has(undefined)) return {};
  return Object.fromEntries(Object.entries(output as object).filter(([name]) => !unsound.has(name)));
}

function firstDistinct(...sources: Iterable<ContractProblem>[]): ContractProblem[] {
  const distinct = new Map<string, ContractProblem>();
  for (const problem of sources.values().flatMap((source) => source)) {
    if (distinct.set(`${problem.path} ${problem.message}`, problem).size > MOST_PROBLEMS_SHOWN) break;
  }
  return [...distinct.values()];
}

/** Refuses with every problem that it can find, each with its JSON path. */
export function parseContract(input: string): Contract {
  const text = input.replace(/^\ufeff/, "");
  const value = parseValue(text);
  const inspection = inspectJson(text, MOST_PROBLEMS_SHOWN + 1);
  if (Array.isArray(value)) throw badContract([{ path: "$", message: NOT_AN_ARRAY }]);

  const abortEarly = inspection.values > MOST_VALUES_EXPLAINED;
  const parsed = v.safeParse(ContractSchema, value, { abortEarly });
  const problems = firstDistinct(
    inspection.problems,
    arraysForObjects(value),
    problemsOf(parsed.issues ?? []),
    abortEarly && !parsed.success ? [] : problemsIn(soundFields(parsed)),
  );
  if (parsed.success && problems.length === 0) return normalise(parsed.output);
  throw badContract(problems);
}
