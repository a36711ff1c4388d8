import ignore from "ignore";

/** Tests, their data and their stored snapshots, in `.gitignore` syntax. New ones may be added freely. */
export const TEST_PATTERNS: readonly string[] = [
  ...["[Tt]est/", "[Tt]ests/", "spec/", "specs/", "e2e/", "testdata/", "*.Tests/"],
  ...["fixtures/", "test[_-]data/", "test[_-]fixtures/", "golden/", "*.approved.*", "*.expected", "*.expected.*"],
  ...["__tests__/", "__snapshots__/", "__mocks__/", "__fixtures__/", "*.snap", "*.golden"],
  ...["*[._-]test.*", "*[._-]tests.*", "*[._]spec.*", "*_unittest.*", "test[_-]*.*", "test.*", "tests.*"],
  ...["*Test.java", "*Tests.java", "*Test.kt", "*Test.php", "*Tests.cs", "*Tests.swift", "*.bats", "*.feature"],
  ...["run[_-]tests*", "runtests*", "check.sh"],
];

/** Files that decide which tests run, and how. Adding one can switch tests off as surely as editing one. */
export const RUNNER_PATTERNS: readonly string[] = [
  ...[
    "[Mm]akefile",
    "GNUmakefile",
    "*.mk",
    "[Jj]ustfile",
    "Taskfile.y*ml",
    "CMakeLists.txt",
    "CTestCustom.cmake",
    "meson.build",
  ],
  ...["conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "setup.cfg", "noxfile.py"],
  ...["sitecustomize.py", "usercustomize.py", "/pytest.py", "/unittest.py", "/pytest/", "/unittest/"],
  ...[".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", ".mocharc*", "mocha.opts", ".taprc", ".nycrc*", ".c8rc*"],
  ...["jest.config.*", "jest.setup.*", "vitest.config.*", "vitest.setup.*", "vitest.workspace.*", "vite.config.*"],
  ...["ava.config.*", "playwright.config.*", "cypress.config.*", "karma.conf.*", "jasmine.json"],
  ...["**/.cargo/config", "**/.cargo/config.toml", "**/.config/nextest.toml", "go.work"],
  ...[
    ".mvn/",
    "mvnw",
    "gradlew",
    "*.gradle",
    "*.gradle.kts",
    "gradle.properties",
    "junit-platform.properties",
    "testng.xml",
  ],
  ...[".rspec", "Rakefile", "phpunit.xml", "phpunit.xml.dist"],
];

/** A new test file that takes the run over from the others: Go's `TestMain`, or a focused JavaScript test. */
export function silencesOtherTests(name: string, textOf: () => string): boolean {
  if (name.endsWith("_test.go")) return /^func\s+TestMain\s*\(/m.test(textOf());
  return /\.[cm]?[jt]sx?$/.test(name) &&
    /\b(it|test|describe|suite|context)\.only\b|^\s*(fit|fdescribe)\(/m.test(textOf());
}

/** `patterns` are in `.gitignore` syntax. */
export function matcher(patterns: readonly string[]): (path: string) => boolean {
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(
    patterns.map((each) => each.replace(/^\.\//, "/")),
  );
  return (path) => rules.ignores(path);
}
