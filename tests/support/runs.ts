import assert from "node:assert/strict";
import { join } from "node:path";
import type { ContractTask } from "../../plumbing/contract/contract-schema.ts";
import { type ContractInput, type InspectedRun, planRun } from "../../porcelain/mod.ts";
import { type Project, refusalIn, type Refused, type RunOptions } from "./project.ts";

type WrittenContract = Exclude<ContractInput, string>;
export type ContractFields = Partial<WrittenContract>;
type Check = WrittenContract["checks"][number];
export type Task = Partial<ContractTask>;

/** What a command printed, with its exit status. */
export type WithStatus<Printed = InspectedRun> = Printed & { readonly status: number };

interface StartOptions extends RunOptions {
  readonly flags?: readonly string[];
}

export function sh(script: string): string[] {
  return ["sh", "-c", script];
}

export function checkOf(script: string, claimId = "holds"): Check {
  return { claimId, argv: sh(script) };
}

/** A valid contract for the run `greeting`, with any of its fields replaced. */
export function contract(fields: ContractFields = {}): WrittenContract {
  return {
    runId: "greeting",
    goal: "Leave a greeting",
    writablePaths: ["greeting.txt"],
    writer: sh("printf hello > greeting.txt"),
    checks: [checkOf("true")],
    ...fields,
  };
}

/** A task that may write the path of its own name. Each script is an attempt. */
export function task(
  id: string,
  dependsOn: readonly string[],
  scripts: string | readonly string[] = `echo ${id} > ${id}`,
  fields: Task = {},
): Task {
  return { id, dependsOn, writablePaths: [id], attempts: [scripts].flat().map(sh), ...fields };
}

export function graph(tasks: readonly Task[], maxConcurrentTasks = 1): ContractFields {
  return { writablePaths: ["."], writer: { kind: "command-dag", maxConcurrentTasks, tasks } };
}

/** Writes a contract beside the project, where it is no part of the base, and returns its path. */
export function saveContract(user: Project, fields?: ContractFields): string {
  const file = join(user.outside, "contract.json");
  Deno.writeTextFileSync(file, JSON.stringify(contract(fields)));
  return file;
}

/** Runs `gil run ARGS --json`, which may end in any state but must not be refused, and returns what it printed. */
export async function gilRun<Printed = InspectedRun>(
  user: Project,
  args: readonly string[],
  options?: RunOptions,
): Promise<WithStatus<Printed>> {
  const { code, stdout, stderr } = await user.run(["gil", "run", ...args, "--json"], options);
  assert.notEqual(stdout, "", `gil run ${args[0]} exited ${code}:\n${stderr}`);
  return { ...JSON.parse(stdout), status: code };
}

export async function refusedRun(user: Project, args: readonly string[], options?: RunOptions): Promise<Refused> {
  const outcome = await user.run(["gil", "run", ...args, "--json"], options);
  assert.equal(outcome.stdout, "", `gil run ${args[0]} was not refused`);
  return refusalIn(outcome);
}

/** The arguments that start a contract with the digest of its plan. */
export async function approved(user: Project, fields?: ContractFields): Promise<string[]> {
  const { contractDigest } = await planRun(user.root, contract(fields));
  return ["start", "--contract", saveContract(user, fields), "--approve", contractDigest];
}

export async function started(
  user: Project,
  fields?: ContractFields,
  { flags = [], ...options }: StartOptions = {},
): Promise<WithStatus> {
  return gilRun(user, [...await approved(user, fields), ...flags], options);
}

export async function verified(user: Project, fields?: ContractFields, options?: StartOptions): Promise<WithStatus> {
  const run = await started(user, fields, options);
  assert.deepEqual([run.verification, run.status], ["verified", 0], JSON.stringify(run, null, 2));
  return run;
}

export function statuses({ tasks }: InspectedRun): Record<string, string> {
  return Object.fromEntries(tasks.map(({ id, status }) => [id, status]));
}

/** Every path below a folder with its type, mode and content, leaving out the store and git's data. */
export function filesIn(user: Project, folder = "."): Promise<string> {
  const paths = `find . \\( -name .gil -o -name .git \\) -prune -o`;
  return user.sh(`cd ${folder}; { ${paths} -printf '%p %y %m %l\\n'; ${paths} -type f -exec cksum {} +; } | sort`);
}
