/** What can be said of a command's exit status without running it. */

/** One program that a check starts. */
export interface Run {
  /** Without its folder. A module that Python runs, and a package's command that Node runs, have runs of their own. */
  readonly program: string;
  readonly args: readonly string[];
  /** From the project's root. */
  readonly folder: string;
  /** The variables that the check itself exported to it. */
  readonly env: ReadonlyMap<string, string>;
  /** The project's file that is the program, or that it interprets. */
  readonly script?: string;
  /** The project's shell scripts that it is started from, outermost first. */
  readonly callers: readonly string[];
  /** It only starts other commands, which are runs themselves. */
  readonly isFollowed: boolean;
  /** Something else looks at its output, as in `sh run.sh | grep 5`. */
  readonly isJudged: boolean;
}

/** With neither `canPass` nor `canFail`, the shell does not go on past the command. */
export interface Outcome {
  readonly canPass: boolean;
  readonly canFail: boolean;
  /** The runs whose failure can be its failure. */
  readonly deciders: readonly Run[];
}

export const PASSES: Outcome = { canPass: true, canFail: false, deciders: [] };
export const NEVER_RETURNS: Outcome = { canPass: false, canFail: false, deciders: [] };

export function mayFail(deciders: readonly Run[] = []): Outcome {
  return { canPass: true, canFail: true, deciders };
}

export function fails(deciders: readonly Run[] = []): Outcome {
  return { canPass: false, canFail: true, deciders };
}

/** The outcome of taking any one of several routes. */
export function anyOf(outcomes: readonly Outcome[]): Outcome {
  return {
    canPass: outcomes.some(({ canPass }) => canPass),
    canFail: outcomes.some(({ canFail }) => canFail),
    deciders: [...new Set(outcomes.flatMap(({ canFail, deciders }) => (canFail ? deciders : [])))],
  };
}

/** The outcome of commands that must all pass. */
export function allOf(outcomes: readonly Outcome[]): Outcome {
  return { ...anyOf(outcomes), canPass: outcomes.every(({ canPass }) => canPass) };
}
