/** Tells a script that tests the code, such as `verify.sh`, from one that is the code, such as `main.js`. */
import { traceCheck } from "../suite/trace/trace.ts";
import { nameOf } from "../store/tree.ts";
import { hasAssertions } from "../source/assertions.ts";
import type { TreeFiles } from "../store/tree-files.ts";
import { analyseCheck } from "../suite/analyse-check.ts";
import type { Check } from "./check.ts";

/** The project's files that the check runs as programs, and whose own status or, for a measure, output decides it. */
export function scriptsOf(check: Check, files: TreeFiles): string[] {
  const { scripts, allScripts } = analyseCheck(check.argv, files);
  return check.measure ? allScripts : check.stdout === undefined ? scripts : [];
}

/** A benchmark asserts nothing, so only its name tells it from the code that it measures. */
export const CHECKING_NAME =
  /(^|[._-])(tests?|checks?|verify|accept(ance)?|smoke|lint|bench(mark)?|measure|ci)([._-]|$)/i;

const COMPARING_COMMANDS: ReadonlySet<string> = new Set(["test", "[", "grep", "cmp", "diff"]);

/** The shell scripts that decide the check, and that end in a comparison or look at what another script prints. */
function comparingScripts(check: Check, files: TreeFiles): string[] {
  const byCaller = Map.groupBy(traceCheck(check.argv, files).runs, ({ callers }) => callers.at(-1));
  return scriptsOf(check, files).filter((path) => {
    const runs = byCaller.get(path) ?? [];
    const endsInComparison = COMPARING_COMMANDS.has(runs.at(-1)?.program ?? "");
    return endsInComparison || runs.some(({ script, isJudged }) => script !== undefined && isJudged);
  });
}

/** The scripts that give these checks their verdict by testing something. */
export async function testScriptsOf(checks: readonly Check[], files: TreeFiles): Promise<string[]> {
  const scripts = [...new Set(checks.flatMap((check) => scriptsOf(check, files)))];
  const comparing = new Set(checks.flatMap((check) => comparingScripts(check, files)));
  const asserts = await Promise.all(scripts.map((path) => hasAssertions({ path, text: files.text(path) ?? "" })));
  return scripts.filter((path, index) => asserts[index] || comparing.has(path) || CHECKING_NAME.test(nameOf(path)));
}

/** The pattern, in `.gitignore` syntax, for exactly this path. */
export function patternFor(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, "\\$&")}`;
}

/** Whether it runs a file of the project's, even one that has yet to be written. */
export function runsScript(check: Check): boolean {
  const everyFile: TreeFiles = {
    has: () => true,
    text: () => "",
    paths: () => [],
  };
  return analyseCheck(check.argv, everyFile).allScripts.length > 0;
}
