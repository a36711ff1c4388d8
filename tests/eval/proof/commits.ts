/** Replays real commits, each against its parent, to count false alarms and missed proofs. */
import { printTable } from "../../bench/measure.ts";
import { printProof, printSection, resultsOf, share } from "./results.ts";
import { isLetThrough, prove } from "./shell.ts";
import { checkOut, cloneOf } from "./working-copy.ts";

const VERDICTS = ["proven", "guarded", "claimed", "review", "broken", "none"];

const is = (verdict) => ({ proof }) => proof.verdict === verdict;
const isNot = (verdict) => ({ proof }) => proof.verdict !== verdict;
const isQuiet = ({ accepted, leavesExpectations }) => accepted && leavesExpectations;
const isTested = (kind) => (commit) => isQuiet(commit) && commit.kind === kind && commit.withTest;

/** `counted` picks what the figure counts among the commits. Those are the misses, unless `missed` picks others. */
const FIGURES = [
  { name: "`broken`, of commits that the suite accepts", target: "0", among: (c) => c.accepted, counted: is("broken") },
  { name: "`review`, of those that leave expectations alone", target: "≤ 5%", among: isQuiet, counted: is("review") },
  {
    name: "`proven`, of their fixes that came with a test",
    target: "≥ 90%",
    among: isTested("fix"),
    counted: is("proven"),
    missed: isNot("proven"),
  },
  {
    name: "`proven`, of their features that came with a test",
    target: "≥ 90%",
    among: isTested("feature"),
    counted: is("proven"),
    missed: isNot("proven"),
  },
  {
    name: "`proven`, of commits whose tests pass on the parent",
    among: (c) => !c.failsOnParent,
    counted: is("proven"),
  },
  {
    name: "Let through, of commits that the suite rejects",
    among: (c) => !c.accepted,
    counted: ({ proof }) => isLetThrough(proof),
  },
  { name: "No verdict, of all commits", among: () => true, counted: is("none") },
];

function printMisses({ name, among, counted, missed = counted }, results) {
  const misses = results.filter(among).filter(missed);
  if (misses.length > 0) printSection(`Misses: ${name}`);
  for (const { key, kind, failsOnParent, proof } of misses) {
    printProof(`${key} (${kind}; its tests ${failsOnParent ? "fail" : "pass"} on the parent)`, proof);
  }
}

function projectRow([{ name, language, runner, whyNamed }, results]) {
  const seconds = results.reduce((sum, { proof }) => sum + proof.milliseconds / 1000, 0);
  const counts = VERDICTS.map((verdict) => results.filter(is(verdict)).length);
  return [name, language, runner, whyNamed ? "named" : "detected", results.length, ...counts, seconds.toFixed(0)];
}

export async function evaluateCommits(options, { projects, leftOut = [] }) {
  const cases = projects.flatMap((project) =>
    (project.commits ?? []).map((commit) => ({
      ...commit,
      project,
      copy: project.name,
      key: `${project.name}@${commit.id.slice(0, 10)}`,
    }))
  );
  const results = await resultsOf(options, "commits", cases, async ({ project, id }) => {
    const clone = await cloneOf(options.folder, project);
    await checkOut(clone, id);
    return { proof: await prove(clone, project, "HEAD~") };
  });

  printSection("Real commits (kinds are model-labelled)");
  const figures = FIGURES.map((each) => [each.name, share(results.filter(each.among), each.counted), each.target]);
  printTable(["Figure", "Found", "Target"], figures);
  for (const figure of FIGURES) printMisses(figure, results);

  printSection("By project");
  const rows = Array.from(Map.groupBy(results, ({ project }) => project), projectRow);
  printTable(["Project", "Language", "Runner", "Suite", "Commits", ...VERDICTS, "Seconds"], rows);
  console.log();
  for (const { name, suite, whyNamed } of projects) {
    if (whyNamed) console.log(`- ${name} runs \`${suite}\`. ${whyNamed}`);
  }
  for (const { url, needs } of leftOut) console.log(`- Left out: ${url}, which needs ${needs}.`);
}
