import { type Check, commandOf, shellArgv } from "./check.ts";
import { scriptsOf } from "./scripts.ts";

const SHELL = /(^|\/)(ba|da|z)?sh$/;
const SUBSTITUTION = /\$\([^()]*\)|`[^`]*`/g;
const SEPARATOR = /[;&|()\n]+/;
const COMPARING = /^[\s!]*(\[|([ef]?grep|cmp|diff|jq)\s)/;
/** Such as `npm test` or `make check`, but no command that only passes a word on. */
const TESTING = /^(?!\s*(echo|printf|tee|cat|cd|rm)\s)[^<>]*(test|check|verify)/;

function lineOf({ argv }: Check): string {
  return SHELL.test(argv[0]) && /^-\w*c$/.test(argv.at(-2) ?? "") ? argv.at(-1)! : commandOf({ argv });
}

/** The commands of a shell line whose result no later command judges. */
function decidingCommands(line: string): string[] {
  const commands = line.replace(SUBSTITUTION, "").split(SEPARATOR);
  const lastJudging = commands.findLastIndex((command) => COMPARING.test(command) || TESTING.test(command));
  return commands.slice(Math.max(0, lastJudging));
}

/**
 * The project's scripts whose own word is the check's verdict. That is so of `sh run.sh`, and not of
 * `sh run.sh | grep 5`, where the script is only what is being judged. `lineBehind` tells what a task runner would run.
 */
export function judgesOf(check: Check, lineBehind?: (command: string) => string | undefined): string[] {
  if (check.stdout !== undefined) return [];
  const commands = new Set(decidingCommands(lineOf(check)));
  for (const command of commands) {
    for (const inner of decidingCommands(lineBehind?.(command) ?? "")) commands.add(inner);
  }
  return [...commands].flatMap((command) => scriptsOf({ argv: shellArgv(command) }));
}
