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

/**
 * The project's scripts whose own word is the check's verdict, as far as its words show. That is so of `sh run.sh`,
 * and not of `sh run.sh | grep 5`, where the script is only what is being judged.
 */
export function judgesOf(check: Check): string[] {
  if (check.stdout !== undefined) return [];
  const commands = lineOf(check).replace(SUBSTITUTION, "").split(SEPARATOR);
  const lastJudging = Math.max(
    0,
    commands.findLastIndex((command) => COMPARING.test(command) || TESTING.test(command)),
  );
  return commands.slice(lastJudging).flatMap((command) => scriptsOf({ argv: shellArgv(command) }));
}
