/** Tells a script that tests the code, such as `verify.sh`, from one that is the code, such as `main.js`. */
import { hasAssertions } from "../source/assertions.ts";
import type { TreeFiles } from "../store/tree-files.ts";
import { analyseCheck } from "../suite/analyse-check.ts";
import type { Check } from "./check.ts";

/** The project's files that the check runs as programs, and whose own status decides it. */
export function scriptsOf(check: Check, files: TreeFiles): string[] {
  return check.stdout === undefined ? analyseCheck(check.argv, files).scripts : [];
}

export async function withAssertions(scripts: readonly string[], textOf: TreeFiles["text"]): Promise<string[]> {
  const found = await Promise.all(scripts.map((path) => hasAssertions({ path, text: textOf(path) ?? "" })));
  return scripts.filter((_path, index) => found[index]);
}

/** The scripts that give these checks their verdict by testing something. */
export function testScriptsOf(checks: readonly Check[], files: TreeFiles): Promise<string[]> {
  return withAssertions([...new Set(checks.flatMap((check) => scriptsOf(check, files)))].filter(files.has), files.text);
}

/** The pattern, in `.gitignore` syntax, for exactly this path. */
export function patternFor(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, "\\$&")}`;
}
