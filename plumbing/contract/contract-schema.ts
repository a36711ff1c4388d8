import * as v from "valibot";
import { MIB } from "../base/input.ts";
import { VARIABLE_GRANT } from "../sandbox/policy/grants.ts";

export const MOST_TASKS = 1000;
/** Nearly 25 days, and the longest that a timer can wait. */
const LONGEST_MS = 2 ** 31 - 1;
const GIB = 1024 * MIB;

export const PROFILES = {
  "command": "linux-command-v1",
  "scripted-agent": "linux-scripted-agent-v1",
  "model-agent": "linux-model-agent-v1",
  "command-dag": "linux-command-dag-v1",
} as const;

export type Profile = (typeof PROFILES)[keyof typeof PROFILES];
export type Argv = readonly string[];

export interface ContractCheck {
  readonly claimId: string;
  readonly argv: Argv;
  readonly stdout?: string;
}

export interface ContractTask {
  readonly id: string;
  readonly dependsOn: readonly string[];
  readonly writablePaths: readonly string[];
  readonly attempts: readonly Argv[];
  readonly checks: readonly ContractCheck[];
}

export interface ScriptedAgent {
  readonly kind: "scripted-agent";
  readonly steps: readonly Argv[];
  readonly maxRequests: number;
}

export interface ModelAgent {
  readonly kind: "model-agent";
  readonly model: string;
  readonly maxRequests: number;
}

export interface CommandGraph {
  readonly kind: "command-dag";
  readonly maxConcurrentTasks: number;
  readonly tasks: readonly ContractTask[];
}

export interface Budget {
  readonly workMs: number;
  readonly verifyMs: number;
  readonly cleanupMs: number;
  readonly maxOutputBytes: number;
  readonly maxFiles: number;
  readonly maxBytes: number;
  readonly maxMemoryBytes?: number;
  readonly maxProcesses?: number;
}

/** A contract as it was written, with its defaults filled in. */
export interface WrittenContract {
  readonly $schema?: string;
  readonly schemaVersion?: string;
  readonly profile?: string;
  readonly runId: string;
  readonly goal: string;
  readonly workspace: { readonly root?: string; readonly baseDigest?: string };
  readonly writablePaths: readonly string[];
  readonly writer: Argv | ScriptedAgent | ModelAgent | CommandGraph;
  readonly checks: readonly ContractCheck[];
  readonly budget: Budget;
  readonly apply: "on-approval" | "artifact-only";
  readonly protect: readonly string[];
  readonly unprotect: readonly string[];
  readonly mounts: readonly string[];
  readonly env: readonly string[];
  /** Has no default, so that a contract without it keeps its digest. */
  readonly workerKeys?: readonly string[];
}

type Schema<Value> = v.GenericSchema<unknown, Value>;

/** Unlike `strictObject`, this reports every unknown field and not only the first. */
function only<Entries extends v.ObjectEntries>(
  entries: Entries,
): v.ObjectWithRestSchema<Entries, v.NeverSchema<undefined>, undefined> {
  return v.objectWithRest(entries, v.never());
}

function about<Value>(description: string, schema: Schema<Value>): Schema<Value> {
  return v.pipe(schema, v.description(description));
}

function text(most: number, least: number = 1): Schema<string> {
  return v.pipe(
    v.string(),
    v.minLength(least, "must not be empty"),
    v.maxLength(most, `must be at most ${most} characters long`),
    v.regex(/^[^\0]*$/, "must not hold a NUL character"),
  );
}

function list<Item>(item: Schema<Item>, least: number, most: number): Schema<Item[]> {
  return v.pipe(
    v.array(item),
    v.minLength(least, "must not be empty"),
    v.maxLength(most, `must have at most ${most} items`),
  );
}

function upTo(most: number): Schema<number> {
  const message = `must be a whole number from 1 to ${most}`;
  return v.pipe(v.number(message), v.integer(message), v.minValue(1, message), v.maxValue(most, message));
}

export const NAME = /^[A-Za-z0-9][\w.-]{0,127}$/;

const Name = v.pipe(
  v.string(),
  v.regex(NAME, "must be up to 128 letters, digits, dots, dashes or underscores, starting with a letter or digit"),
);
const Command = about(
  "A program and its arguments. No shell is involved unless you name one.",
  list(text(100_000, 0), 1, 4096),
);
const Paths = list(text(4096), 1, 10_000);

const Check = only({
  claimId: about("A name for this check, unique in its list.", Name),
  argv: Command,
  stdout: v.optional(
    about("Exactly what it must print. Without this, its exit status decides.", v.pipe(v.string(), v.maxLength(MIB))),
  ),
});

const Task = only({
  id: Name,
  dependsOn: v.optional(about("The tasks whose output this one sees.", list(Name, 0, MOST_TASKS)), []),
  writablePaths: about("What this task may change, within the run's writablePaths.", Paths),
  attempts: about("Commands to try. Each after the first runs only on retry-tasks.", list(Command, 1, 16)),
  checks: v.optional(about("These must pass before the tasks that depend on this one start.", list(Check, 0, 100)), []),
});

const Writer = v.union(
  [
    Command,
    v.variant("kind", [
      only({
        kind: v.literal("scripted-agent"),
        steps: about("The commands that the agent runs, in order.", list(Command, 1, 1000)),
        maxRequests: about("Model requests over all generations. n steps take n+1.", upTo(10_000)),
      }),
      only({
        kind: v.literal("model-agent"),
        model: about(
          "The name of an Ollama model.",
          v.pipe(v.string(), v.regex(/^[^\s\0]{1,256}$/, "must be the name of a model, as ollama list shows it")),
        ),
        maxRequests: about("Model requests over all generations. Each tool call takes one.", upTo(10_000)),
      }),
      only({
        kind: v.literal("command-dag"),
        maxConcurrentTasks: v.optional(upTo(64), 1),
        tasks: list(Task, 1, MOST_TASKS),
      }),
    ]),
  ],
  'must be a command such as ["make", "fix"], or an object whose kind is "scripted-agent", "model-agent" or "command-dag"',
);

const BudgetSchema = only({
  workMs: v.optional(about("Time for all writing, from the start of the run.", upTo(LONGEST_MS)), 2 * 3_600_000),
  verifyMs: v.optional(
    about("Time for the run's checks, from when the candidate is frozen.", upTo(LONGEST_MS)),
    3_600_000,
  ),
  cleanupMs: v.optional(about("Time for a process's namespace to be seen gone.", upTo(LONGEST_MS)), 5000),
  maxOutputBytes: v.optional(about("What one process may print.", upTo(4 * GIB)), 64 * MIB),
  maxFiles: v.optional(about("How many files the candidate may add or change.", upTo(10_000_000)), 200_000),
  maxBytes: v.optional(about("The total size of those files.", upTo(1024 * GIB)), 4 * GIB),
  maxMemoryBytes: v.optional(
    about("Memory for all the run's processes together. Needs cgroup v2.", upTo(65_536 * GIB)),
  ),
  maxProcesses: v.optional(about("Processes and threads at one time. Needs cgroup v2.", upTo(4_000_000))),
});

const Variable = v.pipe(v.string(), v.maxLength(100_000), v.regex(VARIABLE_GRANT, "must be NAME or NAME=value"));
const Lines = list(text(4096), 0, 1000);

/** The one definition of a contract's shape. The JSON Schema for editors is generated from it. */
export const ContractSchema: Schema<WrittenContract> = only({
  $schema: v.optional(about("For editors. gil ignores it.", v.string())),
  schemaVersion: v.optional(v.picklist(["gil.run.v1", "omk.verified-run.v1"])),
  profile: v.optional(
    about("Follows from writer, and must agree with it if given.", v.picklist(Object.values(PROFILES))),
  ),
  runId: about("The run's name, unique in its store.", Name),
  goal: about("What the change is for.", text(65_536)),
  workspace: v.optional(
    only({
      root: v.optional(about("The folder to work on. By default the project.", text(4096))),
      baseDigest: v.optional(about("The tree id that the folder must have, from gil run plan.", text(128, 0))),
    }),
    {},
  ),
  writablePaths: about('Files and folders that may change, from the root. "." is everything.', Paths),
  writer: Writer,
  checks: about("All of these must pass on the candidate.", list(Check, 1, 100)),
  budget: v.optional(BudgetSchema, {}),
  apply: v.optional(
    about("artifact-only forbids gil run apply.", v.picklist(["on-approval", "artifact-only"])),
    "on-approval",
  ),
  protect: v.optional(about("More paths to pin, in .gitignore syntax.", Lines), []),
  unprotect: v.optional(about("Paths not to pin, in .gitignore syntax.", Lines), []),
  mounts: v.optional(about("Paths that processes may also read.", Lines), []),
  env: v.optional(
    about("NAME passes a variable through, and NAME=value sets it.", list(Variable, 0, 1000)),
    [],
  ),
  workerKeys: v.optional(about("The public keys, as PEM text, of the workers that may run it.", Lines)),
});
