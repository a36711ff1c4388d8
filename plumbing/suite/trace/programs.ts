/** What well-known programs do with their arguments. */
import { nameOf } from "../../store/tree.ts";

function names(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}

export const SHELLS: ReadonlySet<string> = names("sh bash dash ash ksh zsh");

/** Their failure would be an accident, and says nothing of the code. */
const HOUSEKEEPING = names(`
  : true echo printf pwd date sleep tee rm rimraf rmdir mkdir touch mktemp kill wait sync clear umask ulimit unset shift
  shopt alias popd dirname basename uname nproc seq tput chmod break continue`);

/** In the middle or at the end of a pipeline, these pass whatever they are given. */
const FILTERS = names("cat head tail sed sort uniq tr cut wc tac nl rev column fold less more ts xxd od");

const COMPARERS = names("grep egrep fgrep rg diff cmp test [ jq yq awk sha256sum sha1sum md5sum shasum");

const OTHER_FILE_TOOLS = names(`
  false ls stat file find du comm cp mv ln readlink realpath which type hash read expr let getopts printenv strings git`);

export function cannotFail(program: string, readsPipe: boolean): boolean {
  return HOUSEKEEPING.has(program) || (readsPipe && FILTERS.has(program));
}

export function isComparer(program: string): boolean {
  return COMPARERS.has(program);
}

/** Whether it treats the project's files as mere text, and neither runs nor compiles them. */
export function isInert(program: string, args: readonly string[]): boolean {
  if (program === "awk" || program === "sed" || program === "jq") return !args.includes("-f");
  return [HOUSEKEEPING, FILTERS, COMPARERS, OTHER_FILE_TOOLS].some((kind) => kind.has(program));
}

/** The arguments from the first that is no option. `valued` lists the options that take the next word. */
export function afterOptions(args: readonly string[], valued: string = ""): readonly string[] {
  const takesValue = names(valued);
  for (let index = 0; index < args.length; index++) {
    if (args[index] === "--") return args.slice(index + 1);
    if (!args[index].startsWith("-")) return args.slice(index);
    if (takesValue.has(args[index])) index++;
  }
  return [];
}

/** The values given as `--name value` or `--name=value`. */
export function optionValues(args: readonly string[], ...options: readonly string[]): string[] {
  return args.flatMap((arg, index) => {
    if (options.includes(arg)) return args[index + 1] ?? [];
    const option = options.find((each) => arg.startsWith(`${each}=`));
    return option ? arg.slice(option.length + 1) : [];
  });
}

const UV_OPTIONS = "--with --group --only-group --extra --python -p --package --project --env-file --from";

/** Programs that start the command in their arguments, with the options that take a value. */
const LAUNCHERS: ReadonlyMap<string, string> = new Map(Object.entries({
  "env": "-u --unset",
  "cross-env": "",
  "time": "-f -o",
  "timeout": "-k -s --kill-after --signal",
  "nice": "-n",
  "nohup": "",
  "stdbuf": "-i -o -e",
  "xargs": "-n -P -I -L -d",
  "xvfb-run": "-s -n",
  "valgrind": "",
  "dotenv": "-e",
  "npx": "-p --package",
  "bunx": "",
  "pnpx": "",
  "uvx": UV_OPTIONS,
  "c8": "-r --reporter -x --exclude -n --include -o --lines --branches --functions --statements -c --config",
  "nyc": "-r --reporter -x --exclude -n --include --require --lines --branches --functions --statements",
  "uv run": UV_OPTIONS,
  "poetry run": "",
  "pipenv run": "",
  "pdm run": "",
  "pipx run": "",
  "bundle exec": "",
  "corepack": "",
}));

/** The command that a program such as `env`, `npx` or `uv run` starts. It may begin with assignments. */
export function launchedBy(program: string, args: readonly string[]): readonly string[] | undefined {
  if (program === "find") {
    const start = args.findIndex((arg) => arg === "-exec" || arg === "-execdir");
    return start < 0 ? undefined : args.slice(start + 1);
  }
  const subcommand = LAUNCHERS.get(`${program} ${args[0]}`);
  const valued = subcommand ?? LAUNCHERS.get(program);
  if (valued === undefined) return undefined;
  const command = afterOptions(args.slice(subcommand === undefined ? 0 : 1), valued);
  return program === "timeout" ? command.slice(1) : command;
}

export function isPython(program: string): boolean {
  return /^(python|pypy)[\d.]*$/.test(program);
}

const NODE_OPTIONS = "-r --require --import --loader --experimental-loader --env-file -C --conditions";

/** What an interpreter is told to run: a file, or a program of its own such as `-m pytest`. */
export function interpretedBy(
  program: string,
  args: readonly string[],
): { readonly file: string } | { readonly command: readonly string[] } | undefined {
  const isCoverage = program === "coverage" && args[0] === "run";
  if (isPython(program) || isCoverage) {
    const own = isCoverage ? args.slice(1) : args;
    const rest = afterOptions(own, "-W -X --source --rcfile --omit --include");
    const option = own[own.length - rest.length - 1] ?? "";
    if (rest.length === 0 || /^-[a-zA-Z]*c$/.test(option)) return undefined;
    return /^-[a-zA-Z]*m$/.test(option) ? { command: rest } : { file: rest[0] };
  }

  const hasRunCommand = program === "deno" || program === "bun";
  if (!hasRunCommand && !/^(node|nodejs|tsx|ts-node|ruby|perl|php|lua|Rscript)$/.test(program)) return undefined;
  const rest = afterOptions(hasRunCommand && args[0] === "run" ? args.slice(1) : args, NODE_OPTIONS);
  const options = args.slice(0, args.length - rest.length);
  if (rest.length === 0 || options.some((option) => /^(-[ep]|--(eval|print|test|check))$/.test(option))) {
    return undefined;
  }
  if (!rest[0].includes("node_modules/")) return { file: rest[0] };
  return { command: [nameOf(rest[0]).replace(/\.[cm]?js$/, ""), ...rest.slice(1)] };
}
