/** Chooses the command that runs a Python project's tests. */
import { shellWord } from "../base/text.ts";
import type { TreeFiles } from "../store/tree-files.ts";
import { ancestorsOf, nameOf, parentPath } from "../store/tree.ts";

/** A command, and the file that showed it. */
export interface Candidate {
  readonly command: string;
  readonly from: string;
}

const MANIFESTS = ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "Pipfile"];
const PYTEST_FILES = ["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"];
const REQUIREMENTS = /^(requirements\/[^/]+|[^/]*requirements[^/]*)\.(txt|in)$/;
const TEST_FILE = /^(test\w*|\w+_test)\.py$/;
const COLLECTED_BY_PYTEST = /^(test_\w*|\w+_test)\.py$/;
const NOT_OUR_TESTS = /(^|\/)(\.[^/]+|docs?|examples?|vendor|_vendor|third[_-]?party|fixtures|testdata|node_modules)\//;
const MOST_READ = 200;

/** What only pytest would run: a test that imports it, or one outside a `TestCase`. */
function needsPytest(text: string): boolean {
  if (/^\s*(import|from) pytest\b/m.test(text)) return true;
  return /^((async )?def test|class Test\w*(\((object)?\))?:)/m.test(text) &&
    !/\bunittest\b|TestCase|__main__/.test(text);
}

function showsPytest(files: TreeFiles, paths: readonly string[], tests: readonly string[]): string | undefined {
  const manifests = [...MANIFESTS, ...paths.filter((path) => REQUIREMENTS.test(path))];
  return PYTEST_FILES.find((path) => files.has(path)) ??
    manifests.find((path) => /^[^#\n]*(?<![\w.-])(tool\.)?pytest\b/m.test(files.text(path) ?? "")) ??
    paths.find((path) => nameOf(path) === "conftest.py") ??
    tests.find((path) => needsPytest(files.text(path) ?? ""));
}

/** Discovery enters only packages, so tests in any other folder need a start of their own. */
function unittestCommands(files: TreeFiles, tests: readonly string[]): string[] {
  const commands = tests.map((path) => {
    const start = [...ancestorsOf(path)].find((folder) => !files.has(`${folder}/__init__.py`));
    const options = [
      ...(start === undefined ? [] : ["-s", shellWord(start)]),
      ...(nameOf(path).startsWith("test") ? [] : ["-p", "'*_test.py'"]),
    ];
    return ["python3 -m unittest", ...(options.length > 0 ? ["discover", ...options] : [])].join(" ");
  });
  return [...new Set(commands)];
}

/** `python3 -m` finds a package at the root. One in `src` must come before any copy that was installed. */
function importPath(files: TreeFiles, paths: readonly string[]): string {
  const isSrcLayout = paths.some((path) => path.startsWith("src/") && path.endsWith(".py"));
  return isSrcLayout && !files.has("src/__init__.py") ? "PYTHONPATH=src " : "";
}

export function pythonSuite(
  files: TreeFiles,
  isOnlySuite: boolean,
  isInstalled: (command: string) => boolean,
): Candidate[] {
  const paths = [...files.paths()].filter((path) => !NOT_OUR_TESTS.test(path));
  const isPythonProject = isOnlySuite || MANIFESTS.some((path) => files.has(path));
  const named = paths.filter((path) => TEST_FILE.test(nameOf(path)));
  const tests = named
    .filter((path) => isPythonProject || /^(tests?)?$/.test(parentPath(path)))
    .slice(0, MOST_READ)
    .filter((path) => /\bdef test|\bload_tests\b/.test(files.text(path) ?? ""));
  const shownBy = showsPytest(files, paths, tests);
  const isConfigured = shownBy !== undefined && !shownBy.includes("/") &&
    paths.some((path) => /^tests?\/.*\.py$/.test(path));
  if (tests.length === 0 && !isConfigured) return [];

  const prefix = importPath(files, paths);
  const isCollected = (path: string): boolean => COLLECTED_BY_PYTEST.test(nameOf(path));
  const pytest = (from: string): Candidate[] => {
    const operands = tests.some(isCollected) ? [] : tests.map(shellWord);
    return [{ command: [`${prefix}python3 -m pytest`, ...operands].join(" "), from }];
  };
  if (shownBy) return pytest(shownBy);
  if (files.has("manage.py")) return [{ command: "python3 manage.py test", from: "manage.py" }];

  const cases = tests.filter((path) => /\bunittest\b|TestCase/.test(files.text(path)!));
  if (cases.length === 0) return [];
  const needsUnittest = cases.some((path) => !isCollected(path) || files.text(path)!.includes("load_tests"));
  if (!needsUnittest && isInstalled("pytest")) return pytest(cases[0]);
  return unittestCommands(files, cases).map((command) => ({ command: prefix + command, from: cases[0] }));
}
