/** Reads as much of a makefile as shows which recipes a goal runs. */
import { posix } from "node:path";
import { linesOf } from "../../base/config-formats.ts";
import type { TreeFiles } from "../../store/tree-files.ts";
import { MakeVariables, outsideReferences, stemOf, wordsOf } from "./make-variables.ts";
import { pathFromWord } from "./paths.ts";

const DEFAULT_NAMES = ["GNUmakefile", "makefile", "Makefile"];
const MOST_TARGETS = 5000;
const LONGEST_CHAIN = 100;
const ASSIGNMENT = /^((?:(?:export|override|private)\s+)*)([^\s:=]+?)\s*(:{0,3}=|[?+!]=)\s*(.*)$/s;

/** One run of make. */
export interface MakeCall {
  readonly folder: string;
  /** As given with `-f`. */
  readonly file?: string;
  readonly goals: readonly string[];
  readonly overrides: ReadonlyMap<string, string>;
  readonly ignoresErrors: boolean;
}

export interface RecipeLine {
  readonly target: string;
  /** With make's variables expanded. */
  readonly line: string;
  readonly ignoresErrors: boolean;
  /** The shell and its options. */
  readonly shell: readonly string[];
  readonly env: ReadonlyMap<string, string>;
}

export interface MakePlan {
  /** The makefile, then those that it includes. Empty if there is none. */
  readonly paths: readonly string[];
  readonly lines: readonly RecipeLine[];
  /** Something is needed that has neither a rule nor a file, so make's own rules build it or make fails. */
  readonly needsBuiltInRules: boolean;
}

interface Rule {
  readonly targets: readonly string[];
  /** For a static pattern rule, what gives the stem. */
  readonly pattern?: string;
  readonly prerequisites: readonly string[];
  readonly recipe: string[];
}

/** Lines that end in a backslash are joined. In a recipe the shell does that, so the break stays. */
function logicalLines(text: string): string[] {
  const lines = linesOf(text).join("\n").split(/(?<!\\)\n/);
  return lines.map((line) => (line.startsWith("\t") ? line : line.replace(/\s*\\\n\s*/g, " ")));
}

function splitAt(text: string, separator: string): [string, string | undefined] {
  const [index] = outsideReferences(text, separator);
  return index === undefined ? [text, undefined] : [text.slice(0, index), text.slice(index + 1)];
}

export class Makefile {
  readonly paths: string[] = [];
  readonly #variables: MakeVariables;
  readonly #rules = new Map<string, Rule[]>();
  readonly #patternRules: Rule[] = [];
  /** Assignments that hold for one target and its prerequisites. */
  readonly #targetVariables = new Map<string, string[]>();
  #firstTarget?: string;

  constructor(private readonly files: TreeFiles, private readonly call: MakeCall) {
    this.#variables = new MakeVariables(files, call.folder, call.overrides);
    for (const name of call.file ? [call.file] : DEFAULT_NAMES) if (this.paths.length === 0) this.#include(name);
  }

  hasTarget(target: string): boolean {
    return this.#rules.has(target);
  }

  #include(name: string): void {
    const path = pathFromWord(this.call.folder, name);
    const text = path === undefined || this.paths.includes(path) ? undefined : this.files.text(path);
    if (text === undefined) return;
    this.paths.push(path!);

    const lines = logicalLines(text).values();
    const conditions: ("taken" | "waiting" | "done")[] = [];
    let rule: Rule | undefined;
    for (const line of lines) {
      const isActive = conditions.every((state) => state === "taken");
      if (line.startsWith("\t") && rule) {
        if (isActive) rule.recipe.push(line.slice(1));
        continue;
      }
      const statement = line.replace(/(?<!\\)#.*/s, "").trim();
      const [, keyword, rest] = /^(\w*)\s*(.*)$/s.exec(statement)!;
      if (/^ifn?(eq|def)$/.test(keyword)) conditions.push(this.#holds(statement) ? "taken" : "waiting");
      else if (keyword === "endif") conditions.pop();
      else if (keyword === "else") {
        const isOpen = conditions.pop() === "waiting";
        conditions.push(!isOpen ? "done" : rest === "" || this.#holds(rest) ? "taken" : "waiting");
      } else if (keyword === "define") {
        const body: string[] = [];
        for (let next = lines.next(); !next.done && next.value.trim() !== "endef"; next = lines.next()) {
          body.push(next.value);
        }
        if (isActive) this.#variables.assign(rest.split(/[\s:=]/)[0], "=", body.join("\n"));
      } else if (isActive && statement !== "") rule = this.#statement(statement);
    }
  }

  #holds(condition: string): boolean {
    const [, negation, kind, operands] = /^if(n?)(eq|def)\s*(.*)$/s.exec(condition) ?? [];
    if (!kind) return false;
    const expand = (text: string = ""): string => this.#variables.expand(text).trim();
    if (kind === "def") return (expand(`$(${operands})`) !== "") === !negation;
    const [left, right] = operands.startsWith("(")
      ? splitAt(operands.slice(1, -1), ",")
      : Array.from(operands.matchAll(/(["'])(.*?)\1/g), (match) => match[2]);
    return (expand(left) === expand(right)) === !negation;
  }

  #assign(variables: MakeVariables, statement: string): boolean {
    const [, modifiers, name, operator, value] = ASSIGNMENT.exec(statement) ?? [];
    if (!name) return false;
    variables.assign(variables.expand(name), operator, value);
    if (modifiers.includes("export")) variables.exported.add(name);
    return true;
  }

  /** Gives the rule that the statement begins, if it does. */
  #statement(statement: string): Rule | undefined {
    if (this.#assign(this.#variables, statement)) return undefined;
    const expand = (text: string): string[] => wordsOf(this.#variables.expand(text));
    const [, directive, operands] = /^([-s]?include|export)\s+(.*)$/s.exec(statement) ?? [];
    for (const word of directive ? expand(operands) : []) {
      if (directive === "export") this.#variables.exported.add(word);
      else this.#include(word);
    }

    const [left, right] = splitAt(statement, ":");
    if (directive || right === undefined) return undefined;
    const targets = expand(left);
    const [head, firstLine] = splitAt(right.replace(/^:/, "").trim(), ";");
    if (ASSIGNMENT.test(head)) {
      for (const target of targets) {
        this.#targetVariables.set(target, [...this.#targetVariables.get(target) ?? [], head]);
      }
      return undefined;
    }

    const [first, second] = splitAt(head, ":");
    const rule: Rule = {
      targets,
      pattern: second === undefined ? undefined : expand(first)[0],
      prerequisites: expand(second ?? first).filter((word) => word !== "|"),
      recipe: firstLine === undefined ? [] : [firstLine],
    };
    this.#add(rule);
    return rule;
  }

  #add(rule: Rule): void {
    if (rule.targets.some((target) => target.includes("%"))) return void this.#patternRules.push(rule);
    for (const target of rule.targets) {
      const [, from, to] = /^(\.[a-z]+)(\.[a-z]+)$/.exec(target) ?? [];
      if (from) this.#patternRules.push({ ...rule, targets: [`%${to}`], prerequisites: [`%${from}`] });
      else this.#rules.set(target, [...this.#rules.get(target) ?? [], rule]);
      if (!/^\.[^/]*$/.test(target)) this.#firstTarget ??= target;
    }
  }

  #exists(word: string): boolean {
    const path = pathFromWord(this.call.folder, word);
    return path !== undefined && this.files.has(path);
  }

  /** A target's rules with their stems filled in, the one with the recipe first. */
  #rulesFor(target: string): (Rule & { stem: string })[] {
    const filled = (rule: Rule, stem: string = ""): Rule & { stem: string } => {
      return { ...rule, stem, prerequisites: rule.prerequisites.map((word) => word.replace("%", () => stem)) };
    };
    const own = (this.#rules.get(target) ?? []).map((rule) =>
      filled(rule, rule.pattern && stemOf(rule.pattern, target))
    );
    if (own.some(({ recipe }) => recipe.length > 0)) {
      return own.toSorted((a, b) => +!a.recipe.length - +!b.recipe.length);
    }
    if (this.#listedUnder(".PHONY").includes(target)) return own;

    const implicit = this.#patternRules.flatMap((rule) => {
      const stem = rule.targets.map((pattern) => stemOf(pattern, target)).find(Boolean);
      return stem && rule.recipe.length > 0 ? filled(rule, stem) : [];
    }).find(({ prerequisites }) => {
      return prerequisites.every((word) => this.#exists(word) || this.hasTarget(word) || word.endsWith(".o"));
    });
    return implicit && !this.#exists(target) ? [implicit, ...own] : own;
  }

  #listedUnder(special: string): string[] {
    return this.#rules.get(special)?.flatMap(({ prerequisites }) => prerequisites) ?? [];
  }

  #recipeLines(target: string, recipe: readonly string[], variables: MakeVariables): RecipeLine[] {
    const ignored = this.#listedUnder(".IGNORE");
    const ignoresAll = this.call.ignoresErrors || /(^|\s)(-[a-z]*i[a-z]*|--ignore-errors)(\s|$)/.test(
      variables.expand("$(MAKEFLAGS)"),
    ) || (this.hasTarget(".IGNORE") && (ignored.length === 0 || ignored.includes(target)));
    const shell = wordsOf(variables.expand("$(SHELL) $(.SHELLFLAGS)"));
    const env = new Map(variables.exported.values().map((name) => [name, variables.expand(`$(${name})`)]));

    const expanded = recipe.map((line) => variables.expand(line)).join("\n");
    const lines = this.hasTarget(".ONESHELL") ? [expanded] : expanded.split(/(?<!\\)\n/);
    return lines.flatMap((text) => {
      const [prefix] = /^[\s@+-]*/.exec(text)!;
      const line = text.slice(prefix.length).replace(/(?<!\\)\n\s*[@+-]+/g, "\n");
      return line === "" ? [] : { target, line, shell, env, ignoresErrors: ignoresAll || prefix.includes("-") };
    });
  }

  /** The recipe lines of the goals and of all that they need, in the order in which they would run. */
  plan(): MakePlan {
    const lines: RecipeLine[] = [];
    const seen = new Set<string>();
    let needsBuiltInRules = false;

    const visit = (target: string, inherited: MakeVariables, depth: number): void => {
      if (seen.has(target)) return;
      seen.add(target);
      const rules = seen.size > MOST_TARGETS || depth > LONGEST_CHAIN ? [] : this.#rulesFor(target);
      const hasRecipe = rules.some(({ recipe }) => recipe.length > 0);
      const hasSource = [".c", ".cc", ".cpp"].some((extension) => this.#exists(target + extension));
      if (!hasRecipe && !this.#exists(target) && (rules.length === 0 || hasSource)) needsBuiltInRules = true;

      const variables = inherited.child();
      for (const statement of this.#targetVariables.get(target) ?? []) this.#assign(variables, statement);
      const prerequisites = rules.flatMap((rule) => rule.prerequisites);
      for (const prerequisite of prerequisites) visit(prerequisite, variables, depth + 1);

      const all = prerequisites.join(" ");
      const automatic = { "@": target, "<": prerequisites[0] ?? "", "^": all, "+": all, "?": all, "*": rules[0]?.stem };
      for (const [name, value = ""] of Object.entries(automatic)) variables.set(name, value);
      variables.set("@D", posix.dirname(target));
      variables.set("@F", posix.basename(target));
      lines.push(...this.#recipeLines(target, rules.flatMap(({ recipe }) => recipe), variables));
    };

    const defaultGoal = this.#variables.expand("$(.DEFAULT_GOAL)").trim() || (this.#firstTarget ?? "all");
    for (const goal of this.call.goals.length > 0 ? this.call.goals : [defaultGoal]) visit(goal, this.#variables, 0);
    return { paths: this.paths, lines, needsBuiltInRules };
  }
}
