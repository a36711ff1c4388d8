import { MIB } from "../base/input.ts";
import type { TreeId } from "../store/id.ts";
import type { ObjectReader } from "../store/object-reader.ts";
import { entryAt, storedTrees } from "../store/tree.ts";
import { type Check, commandOf, shellArgv } from "./check.ts";
import { scriptsOf } from "./scripts.ts";
import { lineBehind, type TextOf } from "./task-runners.ts";

const SHELL = /(^|\/)(ba|da|z)?sh$/;
const SUBSTITUTION = /\$\([^()]*\)|`[^`]*`/g;
const SEPARATOR = /[;&|()\n]+/;
const COMPARING = /^[\s!]*(\[|([ef]?grep|cmp|diff|jq)\s)/;
/** Such as `npm test` or `make check`, but no command that only passes a word on. */
const TESTING = /^(?!\s*(echo|printf|tee|cat|cd|rm)\s)[^<>]*(test|check|verify)/;
/** What a script that tests something has in it: a word of the trade, a comparing command, or an exit on a mismatch. */
const SIGNS_OF_A_TEST: readonly RegExp[] = [
  /assert|(?<![a-z])(expect|(py|unit|vi|doc)?test|r?spec\b|check|verify|jest|mocha)/i,
  /\b(diff|cmp|[ef]?grep)\s|\[ .{1,200} (!?==?|-eq|-ne) /,
  /[!=]=[^]{0,120}\b(exit|throw|raise|abort|die)\b/,
];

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
 * The project's scripts that test something, and whose own word is the check's verdict. In `sh run.sh | grep 5` the
 * script is only what is being judged, and so is a program that tests nothing. One that cannot be read may test anything.
 */
export function judgesOf(check: Check, textOf: TextOf = () => undefined): string[] {
  if (check.stdout !== undefined) return [];
  const commands = new Set(decidingCommands(lineOf(check)));
  for (const command of commands) {
    for (const inner of decidingCommands(lineBehind(command, textOf) ?? "")) commands.add(inner);
  }
  const mayTest = (text: string | undefined): boolean =>
    text === undefined || SIGNS_OF_A_TEST.some((sign) => sign.test(text));
  const scripts = [...commands].flatMap((command) => scriptsOf({ argv: shellArgv(command) }));
  return scripts.filter((script) => mayTest(textOf(script)));
}

export function textsIn(objects: ObjectReader, tree: TreeId): TextOf {
  return (path) => {
    const entry = entryAt(storedTrees(objects), tree, path);
    const isReadable = entry?.kind === "file" && !objects.isForgotten(entry.id) && objects.sizeOf(entry.id)! <= MIB;
    return isReadable ? new TextDecoder().decode(objects.read(entry.id)) : undefined;
  };
}
