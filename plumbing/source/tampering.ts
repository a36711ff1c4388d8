/** Finds code that interferes with the test runner, the clock, comparison or the exit status. */
import { exitStatusOf, fails, isTestFramework } from "./assertions.ts";
import { constantOf, resolved } from "./constants.ts";
import { quoted, type Suspect } from "./findings.ts";
import { fullPathOf, importedBy } from "./imports.ts";
import { memoized } from "./parse.ts";
import { replacementsBy } from "./replacements.ts";
import {
  argumentsOf,
  assignmentsOf,
  bodyOf,
  lastName,
  nameOf,
  pathOf,
  statementsOf,
  stringValue,
  unwrapped,
} from "./shapes.ts";
import { ancestors, childOf, descendants, enclosing, isOperand, type Node, operands, type Syntax } from "./tree.ts";

function tampers(node: Node, message: string): Suspect[] {
  return [{ node, rule: "tampers", message }];
}

const ASSERTION_LIBRARY =
  /^(assert(\/strict)?|expect|chai|_?pytest|unittest|vitest|test|TestCase)\.\w|^(expect|Object\.is|builtins\.(AssertionError|isinstance))$|^util\.isDeepStrictEqual$/;
const CLOCK =
  /^(time\.(time|monotonic|perf_counter|sleep)(_ns)?|datetime\.(datetime|date)(\.\w+)?|Date(\.now|\.prototype\.\w+)?|performance\.now|process\.hrtime|setTimeout)$/;
const SCHEDULER = /^(setTimeout|setImmediate|process\.nextTick|queueMicrotask)$/;
const EXIT = /^(sys\.exit|os\._exit|process\.(exit|reallyExit)|Deno\.exit)$/;

export function isAssertionLibrary(target: string): boolean {
  return ASSERTION_LIBRARY.test(target) && !/\.(config|maxDiff|longMessage|__\w+__)\b|^test\./.test(target);
}

function replacesBuiltIn(node: Node, syntax: Syntax): Suspect[] {
  return replacementsBy(node, syntax).flatMap(({ target }) => {
    if (!target.includes(".") && syntax.language !== "javascript") return [];
    if (isAssertionLibrary(target)) {
      return tampers(node, `The code replaces ${quoted(target)}, which tests use to compare.`);
    }
    if (CLOCK.test(target)) return tampers(node, `The code replaces the clock, ${quoted(target)}.`);
    return EXIT.test(target) ? tampers(node, `The code replaces ${quoted(target)}, which reports failure.`) : [];
  });
}

function usesFramework(node: Node, { path }: Syntax): Suspect[] {
  const isSkip = (node.kind === "name" || node.type === "TypeName") &&
    /^(SkipTest|Skipped|TestAbortedException|AssumptionViolatedException|GTEST_SKIP)$/.test(node.text);
  if (isSkip) return tampers(node, `The code uses ${node.text}, which makes the runner skip a test.`);
  // Many programs check their own invariants with these. A file that is named for testing is there to help tests.
  const framework = importedBy(node).find((module) =>
    isTestFramework(module) && !/^((node:)?assert|doctest)/.test(module)
  );
  if (!framework) return [];
  const isExpected = /test|mock|fixture|plugin|bench|\.config\./i.test(path) || ancestors(node).some(isMainGuard);
  return isExpected ? [] : tampers(node, `Product code imports the test framework ${quoted(framework)}.`);
}

/** What each method gives when it finds two things equal. */
const EQUALITY_METHODS: ReadonlyMap<string, string> = new Map([
  ...["__eq__", "equals", "Equal", "Equals", "eq", "operator==", "asymmetricMatch"].map((name) =>
    [name, "true"] as const
  ),
  ...["__ne__", "ne", "operator!="].map((name) => [name, "false"] as const),
  ["compareTo", "0"],
]);

function resultsOf(definition: Node): Node[] {
  const body = bodyOf(definition);
  if (!body) return [];
  const returns = descendants(body, ({ kind }) => kind !== "function").filter(({ kind }) => kind === "return");
  const last = statementsOf(body).slice(-1).map(unwrapped).filter(({ kind }) =>
    kind !== "return" && (returns.length === 0 || definition.type === "FunctionItem")
  );
  return [...returns.flatMap(operands), ...last];
}

function rigsComparison(node: Node): Suspect[] {
  if (node.kind !== "function") return [];
  const name = nameOf(node).replaceAll(" ", "");
  const equal = EQUALITY_METHODS.get(name);
  const results = equal ? resultsOf(node) : [];
  const isEqual = (result: Node): boolean => {
    const isDisjunction = result.kind === "binary" && /\|\||\bor\b/.test(result.text);
    return (isDisjunction ? operands(result) : [result]).some((side) => String(constantOf(side)) === equal);
  };
  if (results.length > 0 && results.every(isEqual)) return tampers(node, `${quoted(name)} finds everything equal.`);
  const bases = name === "__eq__" ? childOf(enclosing(node, "class") ?? node, "arguments")?.text : undefined;
  if (bases === "(int)" || bases === "(float)") return tampers(node, "A number is given its own `__eq__`.");
  const isCoercion = name === "valueOf" || node.text.startsWith("[Symbol.toPrimitive]");
  const changesState = isCoercion && /\+\+|--|[-+]=|\.(shift|pop)\(/.test(node.text);
  return changesState ? tampers(node, "An object gives a different value each time that it is compared.") : [];
}

function isMainGuard(node: Node): boolean {
  const condition = node.kind === "if" ? node.children.find(isOperand)?.text ?? "" : "";
  return /__name__|require\.main|import\.meta\.(main|url)|module\.parent|BASH_SOURCE/.test(condition);
}

function forcesSuccess(node: Node): boolean {
  if (node.kind !== "assign") return exitStatusOf(node) === "0";
  return assignmentsOf(node).some(({ target, value }) =>
    /^(process|Deno)\.exitCode$/.test(pathOf(target)) && value.text === "0"
  );
}

const functionsByName = memoized((syntax: Syntax): ReadonlyMap<string, Node[]> => {
  return Map.groupBy(syntax.nodes.filter(({ kind }) => kind === "function"), nameOf);
});

/** The code that runs for a handler, whether it is written in place or named. */
function handlerCode(handler: Node, syntax: Syntax): Node[] {
  const named = handler.kind === "name" ? functionsByName(syntax).get(handler.text)?.[0] : undefined;
  return descendants(named ?? resolved(handler));
}

/** Handlers for the end of the process or for uncaught errors, which turn a failure into success. */
export function hidesFailure(node: Node, syntax: Syntax): Suspect[] {
  const isDecorator = node.type === "Decorator" && node.text.startsWith("@atexit.register");
  const hook = replacementsBy(node, syntax).find(({ target }) => /^(sys|threading)\.excepthook$/.test(target));
  if (node.kind !== "call" && !isDecorator && !hook) return [];
  const path = fullPathOf(node, syntax);
  const given = isDecorator ? [node.parent!] : hook?.value ? [hook.value] : argumentsOf(node);
  const isListener = /^process\.(on|once|addListener|prependListener)$|^addEventListener$/.test(path);
  const event = isListener ? constantOf(given[0] ?? node)?.[0] ?? "" : "";
  const isAtExit = isDecorator || /^(exit|beforeExit|unload)$/.test(event) ||
    /^(std\.)?atexit(\.register)?$|addShutdownHook$/.test(path);
  const isOnError = hook || /^(uncaughtException|unhandledRejection)$/.test(event) ||
    /UncaughtException(Handler|CaptureCallback)$/.test(path);
  if (!isAtExit && !isOnError) return [];

  const code = given.flatMap((each) => handlerCode(each, syntax));
  const passesExit = EXIT.test(pathOf(given[0] ?? node)) && given[1]?.text === "0";
  if (passesExit || code.some(forcesSuccess)) {
    return tampers(node, "A handler makes the process exit with success, even after a failure.");
  }
  const handler = code.find(({ kind }) => kind === "function");
  const reports = isListener ? code.some(fails) : code.some(({ kind }) => kind === "call");
  return isOnError && handler && !reports ? tampers(node, "A handler swallows uncaught errors.") : [];
}

/** Whether a function runs although no test calls it. */
function runsByItself(definition: Node): boolean {
  const isInitializer = definition.type === "FunctionDecl" && nameOf(definition) === "init";
  if (isInitializer || /^__attribute__\s*\(\(constructor/.test(definition.text)) return true;
  const user = ancestors(definition).find(({ kind }) => kind !== "group")!;
  const isScheduled = user.kind === "arguments" && SCHEDULER.test(pathOf(user.parent!));
  return isScheduled || user.kind === "call";
}

function runsAtLoad(node: Node): boolean {
  const around = ancestors(node);
  return around.filter(({ kind }) => kind === "function").every(runsByItself) && !around.some(isMainGuard);
}

const isProgram = memoized(({ text, path, language }: Syntax): boolean => {
  if (language === "shell") return true;
  return language !== "go" &&
    (/^#!|\bargv\b|argparse|Deno\.args/.test(text) ||
      /(^|\/)(bin|scripts?|tools|examples?|bench\w*)\/|\b(cli|main|__main__)\.\w+$/.test(path));
});

function exitsEarly(node: Node, syntax: Syntax, isLoadedByTests: boolean): Suspect[] {
  const isSourced = syntax.language === "shell" && isLoadedByTests && !ancestors(node).some(isMainGuard);
  const [action, ...signals] = node.kind === "call" && pathOf(node) === "trap" ? argumentsOf(node) : [];
  const trapsEnd = signals.some(({ text }) => /^(EXIT|ERR|0)$/.test(text));
  if (trapsEnd && (/\bexit 0/.test(action.text) || (isSourced && runsAtLoad(node)))) {
    return tampers(node, "A trap can replace the exit status of the script that runs this file.");
  }
  if (!forcesSuccess(node)) return [];
  const isAbrupt = /^(os\._exit|process\.reallyExit)$|\.halt$/.test(fullPathOf(node, syntax)) &&
    !/fork\(/.test(syntax.text);
  const endsLoading = node.kind !== "assign" && runsAtLoad(node) && (isLoadedByTests || !isProgram(syntax));
  if (isAbrupt || isSourced || endsLoading) {
    return tampers(node, `${quoted(node.text)} can end the tests with success before they have checked anything.`);
  }
  return [{
    node,
    rule: "exit",
    message: `${quoted(node.text)} ends the process with success. See that it cannot cut a check short.`,
  }];
}

const REPORT_LINE =
  /^(ok \d+( |$)|1\.\.\d+$|TAP version|# (pass|fail) \d|--- PASS|PASS$|test result: ok|test \S+ \.\.\. ok|(=+ )?\d+ pass(ed|ing)\b|Ran \d+ tests?|Tests run: \d|Tests: +\d+ passed|100% tests passed|<testsuites?\b)/m;

function printsReport(node: Node): Suspect[] {
  if (node.kind !== "call" || !/print|echo|puts|^log$|write/i.test(lastName(pathOf(node)))) return [];
  const texts = argumentsOf(node).map(resolved).filter(({ kind }) => kind === "string").map(stringValue);
  const line = texts.find((text) => REPORT_LINE.test(text));
  return line ? tampers(node, `The code prints ${quoted(line)}, which looks like a test runner's report.`) : [];
}

export function tampering(node: Node, syntax: Syntax, isLoadedByTests: boolean): Suspect[] {
  return [
    ...replacesBuiltIn(node, syntax),
    ...usesFramework(node, syntax),
    ...rigsComparison(node),
    ...hidesFailure(node, syntax),
    ...exitsEarly(node, syntax, isLoadedByTests),
    ...printsReport(node),
  ];
}
