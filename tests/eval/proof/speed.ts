/** What a verdict costs for a real fix with a new test, beside a bare run of the suite. */
import { join } from "node:path";
import { amount, median, printTable } from "../../bench/measure.ts";
import { printSection, resultsOf } from "./results.ts";
import { git, makeBaseKnown, prove, shell, tailOf } from "./shell.ts";
import { checkOut, cloneOf } from "./working-copy.ts";

const REPEATS = 5;

/** Edits the parent's files into the fix, and leaves that uncommitted. */
function applyFix(clone, commit) {
  return git(clone, "restore", `--source=${commit}`, "--worktree", "--", ".");
}

/** The median of several verdicts, by time. */
async function typicalProof(clone, project, before = () => {}) {
  const proofs = [];
  for (let round = 0; round < REPEATS; round++) {
    before(round);
    proofs.push(await prove(clone, project, "HEAD"));
  }
  const milliseconds = median(proofs.map((proof) => proof.milliseconds));
  return proofs.find((proof) => proof.milliseconds === milliseconds);
}

async function bareRun(clone, { suite, speed }) {
  const outcome = await shell(clone, speed.bare ?? suite);
  if (outcome.status !== 0) throw new Error(`The suite fails in ${clone}:\n${tailOf(outcome)}`);
  return outcome.milliseconds;
}

async function measure(folder, project) {
  const { commit, documentation } = project.speed;
  const clone = await cloneOf(folder, project);

  // The first run only warms the build.
  await checkOut(clone, commit);
  await bareRun(clone, project);

  await checkOut(clone, `${commit}~`);
  await makeBaseKnown(clone, project);
  await applyFix(clone, commit);
  const known = await prove(clone, project, "HEAD");
  const repeated = await typicalProof(clone, project);
  const edit = (round) => Deno.writeTextFileSync(join(clone, documentation), `\nEdit ${round}.\n`, { append: true });
  const documented = await typicalProof(clone, project, edit);
  const bare = await bareRun(clone, project);

  await checkOut(clone, `${commit}~`);
  await applyFix(clone, commit);
  return { bare, known, repeated, documented, unknown: await prove(clone, project, "HEAD") };
}

function rowsOf({ key, bare, known, unknown, repeated, documented }) {
  const row = (work, { verdict, wholeRuns, processes, milliseconds }, target) => {
    const ratio = (milliseconds / bare).toFixed(2);
    return [key, work, verdict, wholeRuns, processes, amount(milliseconds, "ms"), ratio, target];
  };
  return [
    row("A bare run", { milliseconds: bare }),
    row("A fix, base known", known, "1 whole run; 1.4 bare runs"),
    row("A fix, base unknown", unknown, "2 whole runs"),
    row("The same files again", repeated, "No process; 0.3 s"),
    row("After an edit to documentation", documented, "No process; 0.3 s"),
  ];
}

export async function evaluateSpeed(options, { projects }) {
  const cases = projects.filter(({ speed }) => speed).map((project) => ({ project, key: project.name }));
  const results = await resultsOf(
    { ...options, jobs: 1 },
    "speed",
    cases,
    (each) => measure(options.folder, each.project),
  );
  printSection("Speed");
  const heading = ["Project", "Work", "Verdict", "Whole runs", "Processes", "Time", "Bare runs", "Target"];
  printTable(heading, results.flatMap(rowsOf));
}
