import type { TreeFiles } from "../store/tree-files.ts";
import { nameOf } from "../store/tree.ts";
import type { Run } from "./trace/outcome.ts";
import { UNKNOWN } from "./trace/paths.ts";
import { isInert } from "./trace/programs.ts";
import { type Trace, traceCheck } from "./trace/trace.ts";

/** What a check's text shows. Where it cannot be followed, it is taken to run code and to be able to fail. */
export interface CheckFacts {
  /** False when it passes whatever the code does, as `pytest || true` does. */
  readonly canFail: boolean;
  /** False when it only looks at files, as `grep` does. Compilers and linters count as running them. */
  readonly runsProjectCode: boolean;
  /** The project's files that it runs as programs, and whose own status decides it. */
  readonly scripts: string[];
  /** Those, and the ones whose output is only read. */
  readonly allScripts: string[];
  /** The names of all the programs that it runs. */
  readonly programs: string[];
}

function runsCode({ program, args, script, isFollowed, isJudged }: Run): boolean {
  // A script whose output is compared is the code under test, even if it only has an `echo` in it.
  if (script !== undefined && (isJudged || !isFollowed)) return true;
  return !isFollowed && !isInert(program, args);
}

export function factsOf({ outcome, runs, sourced }: Trace): CheckFacts {
  const deciders = outcome.canFail ? outcome.deciders : [];
  const scripts = deciders.flatMap(({ script, isJudged }) => (script === undefined || isJudged ? [] : script));
  const programs = runs.map(({ program }) => nameOf(program)).filter((name) => !name.includes(UNKNOWN) && name !== ".");
  return {
    canFail: outcome.canFail,
    runsProjectCode: sourced.length > 0 || runs.some(runsCode),
    scripts: [...new Set(scripts)],
    allScripts: [...new Set(runs.flatMap(({ script }) => script ?? []))],
    programs: [...new Set(programs)],
  };
}

export function analyseCheck(argv: readonly string[], files: TreeFiles): CheckFacts {
  return factsOf(traceCheck(argv, files));
}
