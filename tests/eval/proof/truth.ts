/** Chooses a project's commits, and records what its own suite says of each. gil takes no part. */
import { git, shell } from "./shell.ts";
import { checkOut, checkOutParentWithTests, cloneOf } from "./working-copy.ts";

/** The latest `count` first-parent commits, up to `newest`, that touch source or tests. */
async function chooseCommits(clone, { newest, count, source, tests }) {
  const ids = await git(clone, "rev-list", "--first-parent", `--max-count=${count}`, newest, "--", ...source, ...tests);
  return ids.trim().split("\n");
}

async function observe(clone, project, id) {
  const passes = async () => (await shell(clone, project.suite)).status === 0;
  await checkOut(clone, id);
  const accepted = await passes();
  const testsDiffer = await checkOutParentWithTests(clone, project, id);
  return { id, accepted, failsOnParent: testsDiffer && !await passes() };
}

/** The project's commits. Those that it lists already keep what was recorded of them. */
export async function commitsWithTruth(folder, project) {
  const clone = await cloneOf(folder, project);
  const commits = [];
  for (const id of await chooseCommits(clone, project)) {
    commits.push(project.commits?.find((commit) => commit.id === id) ?? await observe(clone, project, id));
  }
  return commits;
}
