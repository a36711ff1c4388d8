import assert from "node:assert/strict";
import { join } from "node:path";
import { planRun } from "../../porcelain/mod.ts";

export function sh(script) {
  return ["sh", "-c", script];
}

export function checkOf(script, claimId = "holds") {
  return { claimId, argv: sh(script) };
}

/** A valid contract for the run `greeting`, with any of its fields replaced. */
export function contract(fields = {}) {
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
export function task(id, dependsOn, scripts = `echo ${id} > ${id}`, fields = {}) {
  return { id, dependsOn, writablePaths: [id], attempts: [scripts].flat().map(sh), ...fields };
}

export function graph(tasks, maxConcurrentTasks = 1) {
  return { writablePaths: ["."], writer: { kind: "command-dag", maxConcurrentTasks, tasks } };
}

/** Writes a contract beside the project, where it is no part of the base, and returns its path. */
export function saveContract(user, fields) {
  const file = join(user.outside, "contract.json");
  Deno.writeTextFileSync(file, JSON.stringify(contract(fields)));
  return file;
}

/** Runs `gil run ARGS --json`, which may end in any state but must not be refused, and returns what it printed. */
export async function gilRun(user, args, options) {
  const { code, stdout, stderr } = await user.run(["gil", "run", ...args, "--json"], options);
  assert.notEqual(stdout, "", `gil run ${args[0]} exited ${code}:\n${stderr}`);
  return { ...JSON.parse(stdout), status: code };
}

export async function refusedRun(user, args, options) {
  const { code, stdout, stderr } = await user.run(["gil", "run", ...args, "--json"], options);
  assert.equal(stdout, "", `gil run ${args[0]} was not refused`);
  return { ...JSON.parse(stderr.trimEnd().split("\n").at(-1)).error, status: code };
}

/** The arguments that start a contract with the digest of its plan. */
export async function approved(user, fields) {
  const { contractDigest } = await planRun(user.root, contract(fields));
  return ["start", "--contract", saveContract(user, fields), "--approve", contractDigest];
}

export async function started(user, fields, { flags = [], ...options } = {}) {
  return gilRun(user, [...await approved(user, fields), ...flags], options);
}

export async function verified(user, fields, options) {
  const run = await started(user, fields, options);
  assert.deepEqual([run.verification, run.status], ["verified", 0], JSON.stringify(run, null, 2));
  return run;
}

export function statuses({ tasks }) {
  return Object.fromEntries(tasks.map(({ id, status }) => [id, status]));
}

/** Every path below a folder with its type, mode and content, leaving out the store and git's data. */
export function filesIn(user, folder = ".") {
  const paths = `find . \\( -name .gil -o -name .git \\) -prune -o`;
  return user.sh(`cd ${folder}; { ${paths} -printf '%p %y %m %l\\n'; ${paths} -type f -exec cksum {} +; } | sort`);
}
