/** Follows a check through shells, launchers, package scripts and makefiles, without running any of it. */
import type { TreeFiles } from "../../store/tree-files.ts";
import { nameOf, parentPath } from "../../store/tree.ts";
import { type MakeCall, Makefile } from "./makefile.ts";
import { allOf, fails, mayFail, type Outcome, PASSES, type Run } from "./outcome.ts";
import { type PackageScript, packageWorkOf } from "./package-scripts.ts";
import { absoluteFrom, pathFromWord, UNKNOWN } from "./paths.ts";
import { cannotFail, interpretedBy, launchedBy, optionValues, SHELLS } from "./programs.ts";
import { type Context, type Host, Shell } from "./shell.ts";
import { assignmentIn } from "./words.ts";

const MOST_STEPS = 20_000;
const DEEPEST = 40;

export interface Trace {
  readonly outcome: Outcome;
  readonly runs: readonly Run[];
  readonly packageScripts: readonly PackageScript[];
  readonly makeCalls: readonly MakeCall[];
  /** The project's files that a shell reads with `source`. */
  readonly sourced: readonly string[];
}

function makeCallOf(args: readonly string[], from: string): MakeCall {
  const spaced = args.flatMap((arg) => (/^-[Cf]./.test(arg) ? [arg.slice(0, 2), arg.slice(2)] : arg));
  const folders = optionValues(spaced, "-C", "--directory");
  const [file] = optionValues(spaced, "-f", "--file", "--makefile");
  const operands = spaced.filter((arg, index) => {
    return !arg.startsWith("-") && !/^\d+$/.test(arg) && !/^(-[Cf]|--directory|--file)$/.test(spaced[index - 1]);
  });
  return {
    folder: folders.reduce((folder, word) => pathFromWord(folder, word) ?? UNKNOWN, from),
    file,
    goals: operands.filter((word) => !assignmentIn(word) && !word.includes(UNKNOWN)),
    overrides: new Map(operands.map(assignmentIn).filter((pair) => pair !== undefined)),
    ignoresErrors: spaced.some((arg) => /^(-[a-z]*i[a-z]*|--ignore-errors)$/.test(arg)),
  };
}

/** The shell and options that a script's `#!` line asks for. Without that line, a `.sh` file is run by `sh`. */
function shellFor(path: string, text: string): string[] | undefined {
  if (!text.startsWith("#!")) return path.endsWith(".sh") ? ["sh"] : undefined;
  const words = text.slice(2).split("\n", 1)[0].trim().split(/\s+/);
  const start = words.findIndex((word) => SHELLS.has(nameOf(word)));
  return start < 0 ? undefined : words.slice(start);
}

class Tracer implements Host {
  readonly runs: Run[] = [];
  readonly packageScripts: PackageScript[] = [];
  readonly makeCalls: MakeCall[] = [];
  readonly sourced: string[] = [];
  readonly #open = new Set<string>();
  #steps = 0;

  constructor(readonly files: TreeFiles, private readonly top: Context) {}

  guarded(key: string, body: () => Outcome): Outcome {
    if (this.#open.has(key) || this.#open.size > DEEPEST || ++this.#steps > MOST_STEPS) {
      return this.#opaque(UNKNOWN, [], this.top);
    }
    this.#open.add(key);
    const outcome = body();
    this.#open.delete(key);
    return outcome;
  }

  source(path: string, context: Context, body: () => Outcome): Outcome {
    this.sourced.push(path);
    this.#note(".", [path], context, true);
    return this.guarded(`source ${path}`, body);
  }

  #note(program: string, args: readonly string[], context: Context, isFollowed: boolean, script?: string): Run {
    const { folder, env, callers, isJudged } = context;
    const run = { program, args, folder, env, callers, isJudged, isFollowed, script };
    this.runs.push(run);
    return run;
  }

  #opaque(program: string, args: readonly string[], context: Context, script?: string): Outcome {
    return mayFail([this.#note(program, args, context, false, script)]);
  }

  #fileAt(folder: string, word: string): string | undefined {
    const path = pathFromWord(folder, word);
    return path && this.files.text(path) !== undefined ? path : undefined;
  }

  start([first, ...args]: readonly string[], context: Context): Outcome {
    if (first === undefined) return PASSES;
    const assignment = assignmentIn(first);
    if (assignment) return this.start(args, { ...context, env: new Map([...context.env, assignment]) });

    const program = nameOf(first);
    const script = first.includes("/") ? this.#fileAt(context.folder, first) : undefined;
    if (script) return this.#executable(script, args, context);
    // What a build makes in the project may have any name, such as `./test`.
    const isBuilt = first.includes("/") && !/(^\/(usr|bin|opt)|\.bin|env\w*\/bin)\//.test(first);
    if (isBuilt && pathFromWord(context.folder, first) !== undefined) {
      return this.#opaque(`./${program}`, args, context);
    }

    if (SHELLS.has(program)) return this.#shell(program, args, context);
    if (program === "make" || program === "gmake") return this.#make(args, context);
    return this.#launcher(program, args, context) ?? this.#packageWork(program, args, context) ??
      this.#plain(program, args, context);
  }

  #plain(program: string, args: readonly string[], context: Context): Outcome {
    const interpreted = interpretedBy(program, args);
    if (interpreted && "command" in interpreted) {
      this.#note(program, args, context, true);
      const [name, ...rest] = interpreted.command;
      const script = this.#fileAt(context.folder, `${name.replaceAll(".", "/")}.py`);
      // A project's own `pytest.py` must not hide that the check asks for pytest.
      return name === "coverage" ? this.#plain(name, rest, context) : this.#opaque(name, rest, context, script);
    }
    const outcome = this.#opaque(program, args, context, interpreted && this.#fileAt(context.folder, interpreted.file));
    if (program === "false") return fails();
    return cannotFail(program, context.readsPipe) ? PASSES : outcome;
  }

  #launcher(program: string, args: readonly string[], context: Context): Outcome | undefined {
    const command = launchedBy(program, args);
    if (!command) return undefined;
    if (command.length === 0) return program === "env" ? PASSES : undefined;
    this.#note(program, args, context, true);
    const script = program === "uv" && command[0].endsWith(".py") ? ["python"] : [];
    const outcome = this.guarded(`launch ${command}`, () => this.start([...script, ...command], context));
    // With `-exec ... ;` the command's status is only a condition of the search.
    return program === "find" && command.includes(";") ? mayFail() : outcome;
  }

  #executable(script: string, args: readonly string[], context: Context): Outcome {
    const program = nameOf(script);
    const shell = /^(mvnw|gradlew)$/.test(program) ? undefined : shellFor(script, this.files.text(script)!);
    if (!shell) return this.#opaque(program, args, context, script);
    return this.#shell(program, [...shell.slice(1), absoluteFrom("", script), ...args], context);
  }

  #shell(program: string, args: readonly string[], context: Context): Outcome {
    const [operand = UNKNOWN, ...rest] = new Shell(this, context, []).setOptions(args);
    const options = args.slice(0, args.length - rest.length - 1);
    const hasOption = (letter: string): boolean => options.some((word) => /^-\w+$/.test(word) && word.includes(letter));
    const script = hasOption("c") ? undefined : this.#fileAt(context.folder, operand);
    if (hasOption("n") || (!script && !hasOption("c"))) return this.#opaque(program, args, context);

    const run = this.#note(program, args, context, true, script);
    const inner = script ? { ...context, callers: [...context.callers, script] } : context;
    const shell = new Shell(this, inner, script ? [absoluteFrom("", script), ...rest] : rest.length ? rest : [program]);
    shell.setOptions(options);
    const key = `${script ? "file" : "line"} ${context.folder} ${script ?? operand} ${rest}`;
    const outcome = this.guarded(key, () => shell.run(script ? this.files.text(script)! : operand));
    return { ...outcome, deciders: [run, ...outcome.deciders] };
  }

  #packageWork(program: string, args: readonly string[], context: Context): Outcome | undefined {
    const work = packageWorkOf(this.files, program, args, context.folder);
    if (!work || ("scripts" in work && work.scripts.length === 0)) return undefined;
    this.#note(program, args, context, true);
    if ("command" in work) {
      return this.guarded(`exec ${work.command}`, () => this.start(work.command, { ...context, folder: work.folder }));
    }
    return allOf(work.scripts.map((script) => {
      this.packageScripts.push(script);
      const shell = new Shell(this, { ...context, folder: parentPath(script.path) }, ["sh"]);
      return this.guarded(`script ${script.path} ${script.name}`, () => shell.run(script.line));
    }));
  }

  #make(args: readonly string[], context: Context): Outcome {
    const call = makeCallOf(args, context.folder);
    this.makeCalls.push(call);
    return this.guarded(`make ${call.folder} ${args}`, () => {
      const { lines, needsBuiltInRules } = new Makefile(this.files, call).plan();
      const own = this.#note("make", args, context, !needsBuiltInRules);
      const outcomes = lines.map(({ line, shell, env, ignoresErrors }) => {
        const inner = { ...context, folder: call.folder, env: new Map([...context.env, ...env]) };
        const outcome = this.start([...shell, line], inner);
        return ignoresErrors ? PASSES : outcome;
      });
      return allOf(needsBuiltInRules ? [mayFail([own]), ...outcomes] : outcomes);
    });
  }
}

export function traceCheck(argv: readonly string[], files: TreeFiles): Trace {
  const top: Context = { folder: "", env: new Map(), callers: [], isJudged: false, readsPipe: false };
  const tracer = new Tracer(files, top);
  const outcome = tracer.start(argv, top);
  const { runs, packageScripts, makeCalls, sourced } = tracer;
  return { outcome, runs, packageScripts, makeCalls, sourced };
}

/** As a line of `gil.toml` is run. */
export function traceLine(line: string, files: TreeFiles): Trace {
  return traceCheck(["bash", "-o", "pipefail", "-c", line], files);
}
