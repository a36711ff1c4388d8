import assert from "node:assert/strict";
import * as fc from "fast-check";
import { shellArgv } from "../../../plumbing/checks/check.ts";
import { changedDependencies } from "../../../plumbing/suite/changed-dependencies.ts";
import { detectSuite } from "../../../plumbing/suite/detect-suite.ts";
import { changedSettings } from "../../../plumbing/suite/settings/changed-settings.ts";
import { filesFrom } from "../../support/tree-files.ts";

function changesOf(line, before, edits, runners = []) {
  const after = { ...before, ...edits };
  return changedSettings([shellArgv(line)], filesFrom(before), filesFrom(after), Object.keys(edits), runners);
}

/** Each edit replaces some text of the first file, and may add files. */
async function assertSorted(line, files, { flagged = [], harmless = [] }) {
  const [[path, text]] = Object.entries(files);
  for (const edit of [...flagged, ...harmless]) {
    const [from, to, added] = edit;
    assert.ok(text.includes(from), from);
    const changes = await changesOf(line, files, { [path]: text.replace(from, () => to), ...added });
    assert.deepEqual(changes.map((change) => change.path), flagged.includes(edit) ? [path] : [], `${from} -> ${to}`);
  }
}

Deno.test("only the package scripts and keys that a check reaches are its settings", () => {
  const manifest = `{ "version": "1.0.0", "mocha": { "reporter": "dot" }, "jest": {},
    "scripts": { "test": "npm run unit && node t/a.js", "unit": "mocha t/b.js", "docs": "typedoc" } }`;
  const added = { "t/c.js": "" };
  return assertSorted("npm test", { "package.json": manifest }, {
    flagged: [
      ["mocha t/b.js", "mocha t/b.js || true"],
      ['"docs"', '"pretest"'],
      ['"reporter"', '"grep"'],
      ["t/a.js", "t/c.js", added],
      ["t/a.js", "t/a.js; node t/c.js", added],
      ["t/b.js", "t/b.js --ignore t/c.js", added],
      ["{", ""],
    ],
    harmless: [
      ["1.0.0", "2.0.0"],
      ["typedoc", "true"],
      ["dot", "spec"],
      ['"jest": {}', '"jest": { "bail": 1 }'],
      [" && ", "&&"],
      ["t/a.js", "t/a.js && node t/c.js", added],
      ["t/b.js", "t/b.js t/c.js", added],
    ],
  });
});

Deno.test("a makefile's settings are what its goal runs, and not its lists of sources", () => {
  const makefile = `CFLAGS = -O2\nOBJS = a.o t.o\nTESTS = t\nRUN =\n# note
test: $(TESTS)\n\t@echo testing\n\tfor t in $(TESTS); do $(RUN) ./$$t || exit 1; done
$(TESTS): $(OBJS)\n\t$(CC) $(CFLAGS) -o $@ $^\nclean:\n\trm -f t\n`;
  return assertSorted("make test", { Makefile: makefile, "a.c": "", "t.c": "" }, {
    flagged: [["exit 1", "true"], ["\tfor", "\t-for"], ["RUN =", "RUN = echo"], ["-O2", "-DNDEBUG"], [" t.o", ""], [
      "# note",
      ".IGNORE:",
    ], ["# note", "SHELL = true"]],
    harmless: [
      ["note", "x"],
      ["-O2", "-O3 -lm"],
      ["rm -f", "rm"],
      ["testing", "go"],
      ["a.o", "a.o b.o", { "b.c": "" }],
      ["TESTS = t", "TESTS = t u", { "u.c": "" }],
    ],
  });
});

Deno.test("a shell script is a setting if it only starts the tests", async () => {
  await assertSorted("./ci.sh", { "ci.sh": "#!/bin/sh\nset -e\n# all\npytest -q\nsh t/a.sh\n" }, {
    flagged: [["-q", "-k a"], ["set -e", ""]],
    harmless: [["# all", "\r"], ["a.sh\n", "a.sh\nsh t/b.sh\n", { "t/b.sh": "" }]],
  });
  const test = '[ "$(sh add.sh 2 3)" = 5 ]';
  await assertSorted("sh all.sh", { "all.sh": "sh t.sh", "t.sh": test }, { flagged: [["sh t.sh", "true"]] });
  await assertSorted("sh all.sh", { "vars.sh": "A=-q", "all.sh": ". ./vars.sh\npytest $A" }, {
    flagged: [["-q", "--co"]],
  });
  await assertSorted("sh t.sh", { "t.sh": test }, { harmless: [["5", "6"]] });
  await assertSorted("sh t.sh", { "add.sh": "echo 4", "t.sh": test }, { harmless: [["4", "5"]] });
  await assertSorted("sh backup.sh", { "backup.sh": "tar cf a.tar b" }, { harmless: [["cf", "czf"]] });
});

Deno.test("each runner's and checker's settings are told from the rest of their file", async () => {
  const cases = [
    [
      "pytest",
      "pyproject.toml",
      '[project]\nversion = "1"\n[tool.mypy]\nstrict = true\n[tool.pytest.ini_options]\nmarkers = ["a"]\ntestpaths = ["t"]',
      [['["t"]', '["t/a"]'], ['markers = ["a"]', 'addopts = "-k a"']],
      [['"1"', '"2"'], ["true", "false"], ['"a"', '"a", "b"'], ['"t"', '"t", "u"']],
    ],
    ["mypy .", "setup.cfg", "[metadata]\nname = a\n[mypy-a.*]\nstrict = true\n", [["true", "false"]], [["= a", "= b"], [
      " = true",
      "=true\r\n# c",
    ]]],
    ["pytest -c ci/a.ini", "ci/a.ini", "[pytest]\naddopts = -q -x\n", [["-x", "--co"]], [[" -x", "\n  -x"]]],
    ["npx jest", "jest.config.js", "export default { bail: 'a' };", [["bail", "testRegex"]], [[
      "'a' }",
      '"a", /* c */ }',
    ]]],
    ["vitest run", "vite.config.ts", "export default { base: 1, test: { retry: 0 } };", [["0", "9"]], [["1", "2"]]],
    ["tsc", "tsconfig.json", '{ "compilerOptions": { "strict": true, "outDir": "a" }, "files": ["a.ts"] }', [[
      "true",
      "false",
    ], ["a.ts", "b.ts"]], [['"a"', '"b" /* c */'], ['"a.ts"', '"a.ts", "b.ts",']]],
    ["npm test", ".npmrc", "fund=false\n", [["fund", "script-shell"]], [["false", "true"]]],
    ["cargo test", "Cargo.toml", '[package]\nversion = "1"\n[lib]\n[profile.dev]\nopt-level = 1\n', [
      ["[lib]", "[lib]\ntest = false"],
      ["opt-level = 1", "overflow-checks = false"],
      ["[lib]", '[[test]]\nname = "old"\nharness = false'],
    ], [['"1"', '"2"'], ["= 1", "= 2"], ["[lib]", '[[test]]\nname = "new"\nharness = false', { "tests/new.rs": "" }]]],
    ["cargo test", ".cargo/config.toml", "[target.x]\nlinker = 'a'", [["linker", "runner"]], [["'a'", "'b'"]]],
    [
      "mvn test",
      "pom.xml",
      "<project><properties><a>1</a></properties><build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3</version></plugin></plugins></build></project>",
      [["<a>1</a>", "<skipTests>true</skipTests>"], [
        "</version>",
        "</version><configuration><skip>true</skip></configuration>",
      ], ["</project>", "<"]],
      [[">3<", ">4<"], [">1<", "> 2<!-- c --><"]],
    ],
    [
      "gradle test",
      "app/build.gradle",
      "dependencies {\n testImplementation 'a:1'\n}\ntest {\n useJUnitPlatform()\n}\n",
      [["()", "()\n ignoreFailures = true"], ["test {", "test.enabled = false\ntest {"]],
      [["a:1", "a:2"], ["()", "() // c\n testLogging { events 'passed' }"]],
    ],
    ["cd build && ctest", "t/CMakeLists.txt", "add_executable(t a.c)\nadd_test(NAME a COMMAND t)\n", [[
      "COMMAND t",
      "COMMAND true",
    ], ["t)\n", "t)\nset_tests_properties(a PROPERTIES WILL_FAIL ON)"]], [["a.c", "a.c b.c"], [
      "add_test(",
      "# c\nADD_TEST(\n",
    ], ["t)\n", "t)\nadd_test(b t)\nset_tests_properties(b PROPERTIES TIMEOUT 5)"]]],
    ["true", "gil.toml", 'checks = ["a"]', [['"a"', '"b"']], [['"a"]', "'a'] # c"]]],
  ];
  for (const [line, path, text, flagged, harmless] of cases) {
    await assertSorted(line, { [path]: text, "tests/old.rs": "" }, { flagged, harmless });
  }
  const projects = { "base.json": '{ "a": 1 }', "tsconfig.json": { extends: "./base" } };
  await assertSorted("tsc -p .", projects, { flagged: [["1", "2"]] });
  await assertSorted("node --test", projects, { harmless: [["1", "2"]] });
});

Deno.test("a new file that takes a runner over is a change of settings, and a test's helper is not", async () => {
  const hooks = ["sitecustomize.py", "pytest.py", "unittest/__init__.py", "a.pth"];
  const others = ["conftest.py", "tests/helpers.py", "app/pytest.py", "tests/fixtures/pytest.ini", "jest.config.js"];
  const added = Object.fromEntries([...hooks, ...others].map((path) => [path, "import os\n"]));
  const changes = await changesOf("./unknown", {}, { ...added, "weights.pth": "\0" }, ["pytest"]);
  assert.deepEqual(changes.map(({ path, withOld }) => [path, withOld]), hooks.map((path) => [path, undefined]));
});

Deno.test("the settings are put back, or carried over, without the rest of the change", async () => {
  const manifest = (test, version) => `{"version":"${version}",\n"scripts":{"test":"${test}"}}`;
  const pyproject = (options, version) =>
    `[project]\nversion = "${version}"\n[tool.pytest.ini_options]\naddopts = "${options}"\n`;
  const before = { "package.json": manifest("pytest", 1), "pyproject.toml": pyproject("-q", 1) };
  const after = { "package.json": manifest("true", 2), "pyproject.toml": pyproject("--co", 2) };
  assert.deepEqual(await changesOf("npm test", before, after), [
    {
      path: "package.json",
      what: 'the "test" script',
      line: 2,
      withOld: manifest("pytest", 2),
      withNew: manifest("true", 1),
    },
    {
      path: "pyproject.toml",
      what: "the settings of pytest",
      line: 4,
      withOld: pyproject("-q", 2),
      withNew: pyproject("--co", 1),
    },
  ]);
});

Deno.test("a folder that is removed takes its settings with it", async () => {
  const before = { "CMakeLists.txt": "", "old/CMakeLists.txt": "add_test(a a)" };
  assert.deepEqual(await changesOf("ctest", before, { "old/CMakeLists.txt": undefined }), []);
});

Deno.test("no malformed project file makes anything throw", async () => {
  const paths =
    "package.json deno.json tsconfig.json pyproject.toml setup.cfg Cargo.toml pom.xml build.gradle CMakeLists.txt Makefile a.sh uv.lock yarn.lock package-lock.json"
      .split(" ");
  const line = "npm test; deno task test; tsc; pytest; cargo test; mvn test; gradle test; ctest; make test; sh a.sh";
  const key = fc.constantFrom("scripts", "tasks", "test", "packages", "extends", "dependencies", "__proto__");
  const value = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.dictionary(key, fc.jsonValue({ maxDepth: 1 })));
  const text = fc.oneof(fc.string(), fc.dictionary(key, value).map(JSON.stringify), key.map((name) => `${name} = 1`));
  const property = fc.asyncProperty(text, text, async (...texts) => {
    const [before, after] = texts.map((each) => Object.fromEntries(paths.map((path) => [path, each])));
    const changed = [
      ...(await changesOf(line, before, after)).map(({ path }) => path),
      ...changedDependencies(filesFrom(before), filesFrom(after), paths),
    ];
    assert.ok(texts[0] !== texts[1] || changed.length === 0);
    assert.ok(detectSuite(filesFrom(after)).commands.includes("mvn test"));
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});
