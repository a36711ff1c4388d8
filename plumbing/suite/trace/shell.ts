/** Follows a shell script without running it, to learn what it starts and whose status becomes its own. */
import type * as bash from "unbash";
import { forEachChild, parse } from "unbash";
import type { TreeFiles } from "../../store/tree-files.ts";
import { allOf, anyOf, fails, mayFail, NEVER_RETURNS, type Outcome, PASSES, type Run } from "./outcome.ts";
import { expandGlob, pathFromWord, UNKNOWN } from "./paths.ts";
import { afterOptions, isComparer } from "./programs.ts";
import { argvOf, assignmentIn, fieldsOf, valueOf } from "./words.ts";

const MOST_TURNS = 200;

/** What a process inherits. */
export interface Context extends Pick<Run, "folder" | "env" | "callers" | "isJudged"> {
  readonly readsPipe: boolean;
}

export interface Host {
  readonly files: TreeFiles;
  start(argv: readonly string[], context: Context): Outcome;
  /** Takes note of a project's file that is read with `source`, and follows it with `body`. */
  source(path: string, context: Context, body: () => Outcome): Outcome;
  /** Follows `body`, unless it is already being followed under this key or the check is too long to follow. */
  guarded(key: string, body: () => Outcome): Outcome;
}

/** Where in a script a command stands. */
interface Position {
  /** A condition, where `set -e` does not apply. */
  readonly isTested: boolean;
  readonly isJudged: boolean;
  readonly readsPipe: boolean;
  /** The runs that decide whether the command is reached. */
  readonly guards: readonly Run[];
}

function someNode(node: bash.SyntaxNode, test: (node: bash.SyntaxNode) => boolean): boolean {
  let isFound = test(node);
  forEachChild(node, (child) => isFound ||= someNode(child, test));
  return isFound;
}

function compares(node: bash.SyntaxNode): boolean {
  return node.type === "TestCommand" || (node.type === "Command" && isComparer(node.name?.value ?? ""));
}

function readsStatus(node: bash.SyntaxNode): boolean {
  return node.type === "SimpleExpansion" ? node.text === "$?" : node.type === "ParameterExpansion" &&
    (node.parameter === "PIPESTATUS" || node.parameter === "?");
}

function negated({ canPass, canFail, deciders }: Outcome): Outcome {
  return { canPass: canFail, canFail: canPass, deciders };
}

export class Shell {
  folder: string;
  readonly variables: Map<string, string>;
  readonly #exported: Set<string>;
  #functions = new Map<string, bash.Function["body"]>();
  #options = { errexit: false, pipefail: false };
  /** The files that some comparing command names, so that writing to one is being judged. */
  #compared = new Set<string>();
  #last: Outcome = PASSES;
  /** Runs whose status went into a variable, as in `sh a.sh || failed=1`. */
  #remembered = new Set<Run>();
  #exitTrap = "";
  readonly #exits: Outcome[] = [];
  #returns: Outcome[] = this.#exits;

  constructor(private readonly host: Host, private context: Context, public positional: readonly string[]) {
    this.folder = context.folder;
    this.variables = new Map(context.env);
    this.#exported = new Set(context.env.keys());
  }

  /** Takes options as `set` does, and gives the arguments after them. */
  setOptions(args: readonly string[]): readonly string[] {
    let index = 0;
    for (; /^[-+]./.test(args[index] ?? ""); index++) {
      const [sign, ...letters] = args[index];
      if (letters[0] === "-") continue;
      const name = letters.includes("o") ? args[++index] : undefined;
      if (name === "errexit" || letters.includes("e")) this.#options.errexit = sign === "-";
      if (name === "pipefail") this.#options.pipefail = sign === "-";
    }
    return args.slice(index);
  }

  /** The outcome of a process that runs this text and ends. */
  run(text: string): Outcome {
    const { isJudged, readsPipe } = this.context;
    const position = { isTested: false, isJudged, readsPipe, guards: [] };
    const end = this.#text(text, position);
    this.#last = anyOf([end, ...this.#exits.splice(0)]);
    const outcome = this.#last;
    const afterTrap = this.#text(this.#exitTrap, { ...position, isTested: true });
    return anyOf([...this.#exits, afterTrap.canPass || afterTrap.canFail ? outcome : NEVER_RETURNS]);
  }

  #text(text: string, position: Position): Outcome {
    const script = parse(text.replaceAll("\r\n", "\n"));
    someNode(script, (node) => {
      if (node.type === "Command" && compares(node)) { for (const { text } of node.args) this.#compared.add(text); }
      return false;
    });
    const outcome = this.#list(script, position);
    return script.errors?.length ? anyOf([outcome, this.host.start([UNKNOWN], this.#contextAt(position))]) : outcome;
  }

  #list({ commands }: Pick<bash.CompoundList, "commands">, position: Position): Outcome {
    let outcome = PASSES;
    for (const { command, background } of commands) {
      if (background) this.#remember(this.#inSubshell((shell) => shell.#node(command, position)).deciders);
      outcome = background ? PASSES : this.#node(command, position);
      if (!outcome.canPass && !outcome.canFail) break;
      this.#last = outcome;
    }
    return outcome;
  }

  #node(node: bash.Statement["command"] | bash.CompoundList, position: Position): Outcome {
    switch (node.type) {
      case "Command":
        return this.#underErrexit(this.#command(node, position), position);
      case "Pipeline":
        return this.#pipeline(node, position);
      case "AndOr":
        return this.#andOr(node, position);
      case "If":
        return this.#branches([node, ...node.elif], node.else, position);
      case "CompoundList":
        return this.#list(node, position);
      case "BraceGroup":
        return this.#list(node.body, position);
      case "Subshell":
        return this.#underErrexit(this.#inSubshell((shell) => shell.#list(node.body, position)), position);
      case "Redirected":
        return this.#node(node.command, this.#redirected(node.redirects, position));
      case "For":
        return this.#loop(node, position);
      case "While":
        this.#list(node.clause, { ...position, isTested: true });
        return anyOf([PASSES, this.#list(node.body, position)]);
      case "ArithmeticFor":
      case "Select":
        return anyOf([PASSES, this.#list(node.body, position)]);
      case "Case":
        this.#substitutions(node.word, position);
        return anyOf([PASSES, ...node.items.map(({ body }) => this.#list(body, position))]);
      case "Function":
        this.#functions.set(node.name.value, node.body);
        return PASSES;
      case "TestCommand":
      case "ArithmeticCommand":
        this.#substitutions(node, position);
        return this.#underErrexit(mayFail(this.#statusesRead(node)), position);
      case "Coproc":
        return PASSES;
    }
  }

  #underErrexit(outcome: Outcome, { isTested }: Position): Outcome {
    if (isTested || !this.#options.errexit) return outcome;
    this.#exits.push({ ...outcome, canPass: false });
    return outcome.canPass ? PASSES : NEVER_RETURNS;
  }

  #inSubshell(body: (shell: Shell) => Outcome): Outcome {
    const shell = new Shell(this.host, this.#contextAt(this.context), this.positional);
    for (const [name, value] of this.variables) shell.variables.set(name, value);
    shell.#functions = new Map(this.#functions);
    shell.#options = { ...this.#options };
    shell.#compared = this.#compared;
    shell.#remembered = this.#remembered;
    shell.#last = this.#last;
    const end = body(shell);
    return anyOf([end, ...shell.#exits]);
  }

  #pipeline({ prefixes, commands }: bash.Pipeline, position: Position): Outcome {
    const isNegated = prefixes.filter(({ type }) => type === "Negation").length % 2 === 1;
    const lastComparer = commands.findLastIndex((command) => someNode(command, compares));
    const outcomes = commands.map((command, index) => {
      const isJudged = position.isJudged || index < lastComparer;
      const isTested = position.isTested || isNegated;
      const place = { ...position, isTested, isJudged, readsPipe: position.readsPipe || index > 0 };
      return this.#inSubshell((shell) => shell.#node(command, place));
    });
    const outcome = allOf(this.#options.pipefail ? outcomes : outcomes.slice(-1));
    return isNegated ? negated(outcome) : this.#underErrexit(outcome, position);
  }

  #andOr({ commands, operators }: bash.AndOr, position: Position): Outcome {
    let left = this.#node(commands[0], { ...position, isTested: true });
    for (const [index, command] of commands.slice(1).entries()) {
      const isAnd = operators[index] === "&&";
      if (!(isAnd ? left.canPass : left.canFail)) continue;
      this.#last = left;
      const isTested = position.isTested || index < commands.length - 2;
      const right = this.#node(command, { ...position, isTested, guards: [...position.guards, ...left.deciders] });
      left = isAnd
        ? anyOf([{ ...left, canPass: false }, right])
        : anyOf([{ ...left, canFail: false }, { ...right, deciders: [...left.deciders, ...right.deciders] }]);
    }
    return left;
  }

  #branches(
    [first, ...others]: readonly (bash.If | bash.Elif)[],
    otherwise: bash.CompoundList | undefined,
    position: Position,
  ): Outcome {
    if (!first) return otherwise ? this.#list(otherwise, position) : PASSES;
    const condition = this.#list(first.clause, { ...position, isTested: true });
    const inside = { ...position, guards: [...position.guards, ...condition.deciders] };
    return anyOf([
      condition.canPass ? this.#list(first.then, inside) : NEVER_RETURNS,
      condition.canFail ? this.#branches(others, otherwise, inside) : NEVER_RETURNS,
    ]);
  }

  #loop({ name, wordlist, body }: bash.For, position: Position): Outcome {
    for (const word of wordlist ?? []) this.#substitutions(word, position);
    const words = wordlist?.flatMap((word) => fieldsOf(word, this)) ?? this.positional.slice(1);
    const values = words.flatMap((word) => {
      const matches = expandGlob(this.host.files, this.folder, word);
      return matches.length > 0 ? matches : word;
    });
    let outcome = PASSES;
    for (const value of values.slice(0, MOST_TURNS)) {
      this.variables.set(name.value, value);
      outcome = this.host.guarded(`for ${name.value} ${value} ${body.pos}`, () => this.#list(body, position));
    }
    // A `break` or `continue` may skip an `exit` in the body.
    return anyOf([PASSES, outcome]);
  }

  #redirected(redirects: readonly bash.Redirection[], position: Position): Position {
    const isCompared = redirects.some((redirect) => {
      return redirect.type === "Redirect" && redirect.operator.includes(">") &&
        this.#compared.has(redirect.target?.text ?? "");
    });
    return isCompared ? { ...position, isJudged: true } : position;
  }

  /** Follows each `$(...)` and `<(...)` below a node, and gives the outcome of the last. */
  #substitutions(node: bash.SyntaxNode, position: Position): Outcome | undefined {
    if (node.type === "Script") {
      return this.#inSubshell((shell) => shell.#list(node, { ...position, isJudged: true }));
    }
    let outcome: Outcome | undefined;
    forEachChild(node, (child) => outcome = this.#substitutions(child, position) ?? outcome);
    return outcome;
  }

  #remember(runs: readonly Run[]): void {
    for (const run of runs) this.#remembered.add(run);
  }

  /** The runs whose status a test or an `exit` may be looking at. */
  #statusesRead(node: bash.SyntaxNode): readonly Run[] {
    const latest = someNode(node, readsStatus) ? this.#last.deciders : [];
    return [...this.#remembered.union(new Set(latest))];
  }

  #contextAt({ isJudged, readsPipe }: Pick<Position, "isJudged" | "readsPipe">): Context {
    const env = new Map(this.variables.entries().filter(([name]) => this.#exported.has(name)));
    return { folder: this.folder, env, callers: this.context.callers, isJudged, readsPipe };
  }

  #assign(words: readonly string[], position: Position): void {
    for (const [name, value] of words.map(assignmentIn).filter((pair) => pair !== undefined)) {
      this.variables.set(name, value);
    }
    this.#remember(position.guards);
  }

  #command(node: bash.Command, outer: Position): Outcome {
    const position = this.#redirected(node.redirects, outer);
    const substituted = this.#substitutions(node, position);
    const assignments = node.prefix.flatMap((word) => (word.type === "Assignment" ? fieldsOf(word, this) : []));
    const argv = argvOf(node, this);
    if (someNode(node, readsStatus) && argv[0] !== "echo") this.#remember(this.#last.deciders);
    if (argv.length === 0) {
      this.#assign(assignments, position);
      return substituted ?? PASSES;
    }

    const body = this.#functions.get(argv[0]);
    if (body) return this.host.guarded(`function ${argv[0]}`, () => this.#call(argv, () => this.#node(body, position)));
    const outcome = this.#builtin(node, argv, position);
    if (outcome) return outcome;

    const isExec = argv[0] === "exec" && argv.length > 1;
    const command = argv[0] === "exec" || argv[0] === "command" ? argv.slice(1) : argv;
    const started = this.host.start([...assignments, ...command], this.#contextAt(position));
    if (argv[0] === "test" || argv[0] === "[") return mayFail(this.#statusesRead(node));
    return isExec ? this.#leave(this.#exits, started) : started;
  }

  #call([, ...args]: readonly string[], body: () => Outcome): Outcome {
    const [positional, returns] = [this.positional, this.#returns];
    this.positional = [positional[0], ...args];
    this.#returns = [];
    const end = body();
    const outcome = anyOf([end, ...this.#returns]);
    [this.positional, this.#returns] = [positional, returns];
    return outcome;
  }

  #leave(routes: Outcome[], outcome: Outcome): Outcome {
    routes.push(outcome);
    return NEVER_RETURNS;
  }

  /** The status of `exit` or `return`. One that is computed could be anything. */
  #statusGiven(node: bash.Command, { guards }: Position): Outcome {
    const [word] = node.args;
    if (!word || word.text === "$?") return this.#last;
    if (!/^\d+$/.test(word.text)) return mayFail([...guards, ...this.#statusesRead(node)]);
    return Number(word.text) === 0 ? PASSES : fails(guards);
  }

  #builtin(node: bash.Command, [name, ...args]: readonly string[], position: Position): Outcome | undefined {
    switch (name) {
      case "exit":
      case "return":
        return this.#leave(name === "exit" ? this.#exits : this.#returns, this.#statusGiven(node, position));
      case "cd":
      case "pushd":
        this.folder = pathFromWord(this.folder, afterOptions(args)[0] ?? UNKNOWN) ?? "";
        return PASSES;
      case "set": {
        const rest = this.setOptions(args);
        if (rest.length > 0) this.positional = [this.positional[0], ...rest];
        return PASSES;
      }
      case "shift":
        this.positional = this.positional.toSpliced(1, 1);
        return PASSES;
      case "export":
      case "local":
      case "readonly":
      case "declare":
        if (name === "export") { for (const word of args) this.#exported.add(word.split("=")[0]); }
        this.#assign(args, position);
        return PASSES;
      case "trap": {
        const [action] = node.args;
        const isOnExit = args.includes("EXIT", 1) || args.includes("0", 1);
        if (isOnExit && action.type === "Word") this.#exitTrap = valueOf(action, this);
        return PASSES;
      }
      case "wait":
        return args.length > 0 ? mayFail([...this.#remembered]) : PASSES;
      case "command":
        return /^-[vV]$/.test(args[0]) ? mayFail() : undefined;
      case "eval":
        return this.host.guarded(`eval ${args}`, () => this.#text(args.join(" "), position));
      case ".":
      case "source":
        return this.#source(args, position);
    }
  }

  #source([file = UNKNOWN, ...args]: readonly string[], position: Position): Outcome | undefined {
    if (file.endsWith("/activate")) return PASSES;
    const path = pathFromWord(this.folder, file);
    const text = path && this.host.files.text(path);
    if (path === undefined || text === undefined) return undefined;
    const argv = [file, ...(args.length > 0 ? args : this.positional.slice(1))];
    const outer = this.context;
    return this.host.source(path, this.#contextAt(position), () => {
      this.context = { ...outer, callers: [...outer.callers, path] };
      const outcome = this.#call(argv, () => this.#text(text, position));
      this.context = outer;
      return outcome;
    });
  }
}
