/** Tells a script that tests the code, such as `verify.sh`, from one that is the code, such as `main.js`. */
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

export async function testsAmong(scripts: readonly string[], textOf: TreeFiles["text"]): Promise<string[]> {
  const asserts = await Promise.all(scripts.map((path) => hasAssertions({ path, text: textOf(path) ?? "" })));
  return scripts.filter((path, index) => asserts[index] || CHECKING_NAME.test(nameOf(path)));
}

/** The scripts that give these checks their verdict by testing something. */
export function testScriptsOf(checks: readonly Check[], files: TreeFiles): Promise<string[]> {
  return testsAmong([...new Set(checks.flatMap((check) => scriptsOf(check, files)))].filter(files.has), files.text);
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
