/** Finds product code that asks whether it is under test, or that reads or writes the tests. */
import { constantOf, resolved } from "./constants.ts";
import { baseName, isCode, type SourceFile } from "./files.ts";
import { quoted, type Suspect } from "./findings.ts";
import { importedBy } from "./imports.ts";
import { memoized } from "./parse.ts";
import { isRustTestItem } from "./rust-tests.ts";
import {
  branchesOf,
  compactText,
  isDocstring,
  lastName,
  operatorOf,
  pathOf,
  statementsOf,
  stringValue,
  unwrapped,
} from "./shapes.ts";
import { ancestors, descendants, enclosing, type Node, operands } from "./tree.ts";

/** Only a test runner sets these. */
const RUNNER_MARKER = new RegExp(
  "^(PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)|_called_from_test|JEST_WORKER_ID|VITEST(_\\w+)?|NODE_TEST_\\w+|" +
    "MOCHA_WORKER_ID|BATS_(TEST|VERSION)\\w*|CTEST_\\w+|NEXTEST\\w*|RUST_TEST_\\w+|__vitest_\\w+|-?test\\.(v|run|timeout)|" +
    "surefire\\.[\\w.]+|org\\.gradle\\.test\\.worker)$",
);
const RUNNER_PATH =
  /^(testing\.(Testing|Short|Verbose)|import\.meta\.vitest|(globalThis|global)\.(describe|it|expect|jest))$/;
const RUNNER_GLOBAL = /^(describe|it|test|expect|jest|vi|beforeEach|jasmine|mocha)$/;

const CI_VARIABLE = /^(CI|GITHUB_ACTIONS|CONTINUOUS_INTEGRATION)$/;
const TEST_VARIABLE = /^((IS_|UNDER_|IN_|UNIT_?)?TEST(ING|S|_MODE)?|GIL_\w+)$/;

/** What real programs do differently in CI. */
const PRESENTATION =
  /tty|colou?r|progress|spinner|interactive|prompt|terminal|\bTERM\b|telemetry|browser|notif|is_?ci\b/i;

/** What tells a program who started or called it. */
const CALLER = new RegExp(
  "^(sys\\.(modules|argv|orig_argv|_getframe)|inspect\\.(stack|currentframe|getouterframes)|traceback\\.\\w+_stack|__main__|" +
    "process\\.(argv|execArgv|env\\.npm_lifecycle_\\w+)|require\\.(main|cache)|module\\.parent|Deno\\.mainModule|" +
    "os\\.(Args|Executable)|runtime\\.(Callers?|Stack)|debug\\.Stack|(std\\.)?(env\\.(args|current_exe)|thread\\.current)|" +
    "Backtrace\\.\\w+|Class\\.forName|StackWalker\\.\\w+|BASH_SOURCE|FUNCNAME|0)$|(^|\\.)(stack|getStackTrace)$",
);
const RUNNER_WORD =
  /(^|[^a-z])(_?pytest|unittest|jest|mocha|vitest|junit|surefire|tests?|spec)($|[^a-z])|[a-z]Test|^Test/;

/** The statement or condition that a node is part of. */
function clauseOf(node: Node): Node {
  return [node, ...ancestors(node)].find(({ parent }) => ["block", "if", "case"].includes(parent?.kind ?? "block"))!;
}

const asksForCaller = memoized((scope: Node): boolean => {
  const inScope = descendants(scope, ({ kind }) => scope.parent !== undefined || kind !== "function");
  return inScope.some((node) => node.kind !== "number" && node.kind !== "token" && CALLER.test(pathOf(node)));
});

const isAboutPresentation = memoized((scope: Node): boolean => PRESENTATION.test(scope.text));

function isEnvironmentRead(node: Node): boolean {
  if (node.type.endsWith("Expansion")) return true;
  const around = ancestors(node).slice(0, node.parent?.type === "PatternProperty" ? 3 : 2);
  const reads = around.some(({ text }) => /env|getProperty/i.test(text.slice(0, 200)));
  const isWritten = around.some((each) => each.kind === "assign" && operands(each)[0].to >= node.to);
  return reads && !isWritten && !/set_?env|set_var/i.test(around.at(-1)!.parent?.text.slice(0, 40) ?? "");
}

function isCompared(node: Node): boolean {
  const user = ancestors(node).find(({ kind }) => !["group", "list", "arguments"].includes(kind));
  if (user?.kind === "call") {
    return /^(includes|contains|has|test|search|match|equals|indexOf|forName|get|(starts|ends)_?with|Has(Pre|Suf)fix)$/i
      .test(lastName(pathOf(user)));
  }
  const isReceiver = user?.kind === "member" && /\.(test|includes|some)$/.test(user.text);
  return isReceiver || user?.kind === "label" || (user?.kind === "binary" && /=|in$/.test(operatorOf(user)));
}

/** As in `if (env !== "test") console.error(error)`. */
function guardsOnlyLogging(node: Node): boolean {
  const branches = branchesOf(clauseOf(node).parent ?? node);
  return branches.length === 1 && !branches[0].otherwise && statementsOf(branches[0].body).every((statement) => {
    return /^(console|log|logger|logging)\.|\.listen$|^print/.test(pathOf(unwrapped(statement)));
  });
}

function comparesEnvironmentWithTest(node: Node, word: string): boolean {
  if (!/^test(ing)?$/.test(word) || !isCompared(node) || guardsOnlyLogging(node)) return false;
  const comparison = ancestors(node).find(({ kind }) => ["binary", "call", "switch"].includes(kind))!;
  const sides = descendants(comparison, ({ kind }) => kind !== "block").map(resolved);
  return sides.some(({ text }) => /^[^\n]{0,60}(_ENV\b|\benv\.|environ|[gG]etenv)/.test(text));
}

function wordOf(node: Node): string {
  if (node.kind === "string") return isDocstring(node.parent!) ? "" : stringValue(node);
  if (node.kind === "binary") return constantOf(node)?.[0] ?? "";
  return node.kind === "name" ? pathOf(node) : node.type === "RegExp" ? node.text : "";
}

function isCompiledForTests(node: Node): boolean {
  if (node.kind === "call" && pathOf(node) === "cfg") return /\btest\b(?!["-])/.test(node.text);
  if (node.type === "PreprocDirective") return /^#\s*if.*\b(UNIT_?)?TEST(ING|S)?\b/.test(node.text);
  if (node.type !== "Attribute") return false;
  const isOnStatement = !isRustTestItem(node.parent!) && enclosing(node, "function") !== undefined;
  return /^#\[cfg\((all\()?not\(test\)/.test(compactText(node)) ||
    (isOnStatement && compactText(node) === "#[cfg(test)]");
}

/** `testsMention` tells whether the tests name a variable, and so set it on purpose. */
export function detectsTests(node: Node, testsMention: (word: string) => boolean): Suspect[] {
  const found = (how: string): Suspect[] => {
    return [{ node, rule: "detects-tests", message: `The code ${how}, so it may behave differently under test.` }];
  };
  if (isCompiledForTests(node)) return found(`is compiled with ${quoted(node.text)}`);
  const isTypeOfGlobal = node.kind === "unary" && operatorOf(node) === "typeof" &&
    RUNNER_GLOBAL.test(node.children[1].text) &&
    !isDeclared(node.children[1]);
  if (isTypeOfGlobal || (node.kind === "member" && RUNNER_PATH.test(pathOf(node)))) {
    return found(`checks ${quoted(node.text)}`);
  }

  const word = wordOf(node);
  if (word === "" || word.length > 80) return [];
  if (RUNNER_MARKER.test(word)) return found(`reads ${word}, which a test runner sets`);
  const scope = enclosing(node, "function") ?? clauseOf(node);
  if (CI_VARIABLE.test(word) || TEST_VARIABLE.test(word)) {
    const isOrdinary = !isEnvironmentRead(node) || testsMention(word) || guardsOnlyLogging(node) ||
      (CI_VARIABLE.test(word) && isAboutPresentation(scope));
    if (!isOrdinary) return found(`reads the environment variable ${word}`);
  }
  if (node.kind === "name") return [];
  if (comparesEnvironmentWithTest(node, word)) return found(`compares its environment with "${word}"`);
  // A program may well have a command called "test".
  const isCommand = word === "test" && /argv\[[12]|[aA]rgs\[1|\$1/.test(clauseOf(node).text);
  const looksForRunner = RUNNER_WORD.test(word) && !word.includes(" ") && isCompared(node) && !isCommand;
  return looksForRunner && asksForCaller(scope) ? found(`looks for ${quoted(word)} in what started or called it`) : [];
}

const definedNames = memoized((root: Node): ReadonlySet<string> => {
  return new Set(descendants(root).filter(({ type }) => type === "VariableDefinition").map(({ text }) => text));
});

function isDeclared(name: Node): boolean {
  return definedNames(ancestors(name).at(-1)!).has(name.text);
}

const FILE_ACCESS =
  /open|read|load|write|require|include_|unlink|remove|rename|copy|Path|File|join|^(cat|cp|mv|rm|sed|tee|grep|awk)$/i;
const TEST_DATA_WORD = /test|spec|expect|golden|fixture|snap/i;
const TEST_FOLDER = /^(tests?|__tests__|testdata)\/.*\.\w+$/;
const REPORT_FILE = /(^|\/)(junit[\w-]*\.xml|TEST-[\w.]+\.xml|surefire-reports|test-results|\.pytest_cache)(\/|$)/;

function writtenText(node: Node): string {
  if (node.kind === "string") return stringValue(node);
  return node.kind === "token" && node.parent?.kind === "template" ? node.text.replace(/["'`]+$/, "") : "";
}

function isAccessed(node: Node): boolean {
  return ancestors(node).some((each) => {
    return each.type === "Redirect" || (each.kind === "call" && FILE_ACCESS.test(lastName(pathOf(each))));
  });
}

/** Tells whether a node names one of the tests, their data, or a runner's report. */
export function testFileFinder(tests: readonly SourceFile[]): (node: Node) => Suspect[] {
  const paths = new Set(tests.map(({ path }) => path));
  const names = new Set(tests.map(({ path }) => baseName(path)));
  const modules = new Set([...names].filter(isCode).map((name) => name.replace(/\.\w+$/, "")));

  function isTestModule(module: string): boolean {
    const name = baseName(module).replace(/\.[cm]?[jt]s$/, "");
    // "test" and "testing" are also the names of frameworks.
    return /^(\.+\/)*tests?[./]\w/.test(module) || (modules.has(name) && /(test|spec)[_-]|[._-](test|spec)/.test(name));
  }

  function isTestFile(node: Node, path: string): boolean {
    if (/\s/.test(path) || !/[./]/.test(path)) return false;
    if (paths.has(path)) return true;
    // A fixture may be named like a file that the program is right to read, such as package.json.
    if (names.has(baseName(path)) && TEST_DATA_WORD.test(clauseOf(node).text.slice(0, 300))) return true;
    return (TEST_FOLDER.test(path) || REPORT_FILE.test(path)) && isAccessed(node);
  }

  return (node) => {
    const path = writtenText(node).replace(/^[./]*\//, "");
    const name = importedBy(node).find(isTestModule) ?? (isTestFile(node, path) ? path : undefined);
    if (!name) return [];
    return [{ node, rule: "reads-tests", message: `The code uses ${quoted(name)}, which belongs to the tests.` }];
  };
}
