import assert from "node:assert/strict";
import * as fc from "fast-check";
import { shellArgv } from "../../../plumbing/checks/check.ts";
import { analyseCheck } from "../../../plumbing/suite/analyse-check.ts";
import { project } from "../../support/project.ts";
import { filesFrom } from "../../support/tree-files.ts";
import { seededRuns } from "../../support/sampling.ts";

const FILES = {
  "package.json": {
    scripts: {
      pretest: "eslint .",
      test: "cross-env A=1 c8 --reporter lcov mocha",
      masked: "jest || true",
      piped: "jest | tee log",
      look: "grep -q x src/a.js",
      all: "run-s unit:*",
      "unit:a": "node a.js",
      loop: "npm run loop",
    },
  },
  "web/package.json": { name: "web", scripts: { test: "vitest run" } },
  "deno.jsonc": '{ // tasks\n"tasks": { "a": "tsc", "test": { "command": "deno test", "dependencies": ["a"] } } }',
  Makefile: [
    "PY ?= python3",
    "SCRIPTS := $(wildcard tests/*.sh)",
    "test: lint ## all of it\n\t@$(PY) -m pytest \\\n\t\t-q",
    "lint:\nifeq ($(PY),python3)\n\truff check\nelse\n\tflake8\nendif",
    "masked:\n\t-pytest\n\t@echo done",
    "each:\n\tfor t in $(SCRIPTS); do sh $$t || exit 1; done",
    "built: prog\n\t./test",
    "prog: a.o\n\t$(CC) -o $@ $^",
    "inner:\n\t$(MAKE) -C web",
  ].join("\r\n"),
  "web/Makefile": "all: ; ../run.sh",
  "run.sh": "#!/bin/sh\npytest\n",
  "add.sh": "echo $(($1 + $2))\n",
  "look.sh": "grep -q x a.js\n",
  "tools/ci.sh": '#!/bin/bash -e\r\ncd "$(dirname "$0")/.."\r\n${PYTHON:-python3} a.py\r\necho done\r\n',
  "tests/a.sh": '[ "$(sh add.sh 2 3)" = 5 ]',
  "tests/b.sh": '. ./add.sh\n[ "$x" = 5 ]',
  "a.py": "",
  "a.js": "",
};

const factsOf = (line) => analyseCheck(shellArgv(line), filesFrom(FILES));

Deno.test("whether a shell line can fail is what bash does with a program that fails", async () => {
  const lines = [
    ...["t", "t || true", "t || :", "t; exit 0", "t; echo done", "t &", "t && echo ok", "t || exit 1", "t || exit 0"],
    ...["t | tail -1", "sh -c 't | tail -1'", "set +o pipefail; t | cat", "t && echo ok || echo bad", "exit 0; t"],
    ...[
      "set -e; t; echo done",
      "set -e; t && echo a; echo b",
      "set -e; set +e; t; true",
      "sh -ec 't; echo'",
      "(t); true",
    ],
    ...[
      "t; s=$?; rm -f x; exit $s",
      "t; exit $?",
      "t; echo; exit $?",
      "t; exit",
      "if t; then echo a; fi",
      "t; rm -f x",
    ],
    ...["if t; then echo a; else exit 1; fi", "if ! t; then exit 1; fi; echo", "t || { echo a; false; }", "true || t"],
    ...["f() { t || return 0; }; f", "f() { t; }; f", "trap 'exit 0' EXIT; t", "trap 'rm -f x' EXIT; t", "t & wait"],
    ...[
      "t & wait $!",
      "x=$(t)",
      "echo $(t)",
      "for i in 1 2; do t; done; echo",
      "exec t",
      "env A=1 t",
      "cd . && t || true",
    ],
    ...["t; [ $? = 0 ]", "eval 't || true'", "(t || exit 1); exit 0", "time t", "t || echo failed >&2"],
  ];
  using user = project({ "bin/t": "#!/bin/sh\nexit 1\n", lines: lines.join("\n") + "\n" });
  const script = `chmod +x bin/t; while read -r line; do
    PATH=$PWD/bin:$PATH bash -o pipefail -c "$line" < /dev/null > /dev/null 2>&1 && echo false || echo true
  done < lines`;
  const failed = (await user.sh(script)).trim().split("\n");
  const said = lines.map((line) => `${line}: ${factsOf(line).canFail}`);
  assert.deepEqual(said, lines.map((line, index) => `${line}: ${failed[index]}`));
});

Deno.test("a status that is thrown away inside a script or a recipe is seen", () => {
  const masked = ["npm run masked", "yarn piped", "make masked", "make -i test"];
  const honest = ["npm test", "make", "make built", "npm run loop", "npm run none", "make none", "tools/ci.sh", "if"];
  assert.deepEqual([...masked, ...honest].filter((line) => !factsOf(line).canFail), masked);
});

Deno.test("a check that only looks at files runs no code", () => {
  const looking = [
    "grep -q x a.py",
    "test -f a && cat a | wc -l",
    "npm run look",
    "sh look.sh",
    "git diff --exit-code",
  ];
  const running = ["tsc", "./test", "sh -n look.sh", "sh tests/a.sh", "sh tests/b.sh", "ls | xargs node", "$UNSET"];
  assert.deepEqual([...looking, ...running].filter((line) => !factsOf(line).runsProjectCode), looking);
});

Deno.test("a script decides a check unless something else judges what it printed", () => {
  const cases = [
    ["./run.sh data.csv 2>&1 | tail -5", ["run.sh"]],
    ["TZ=UTC timeout 5 python3 -u 'a.py' && node a.js", ["a.py", "a.js"]],
    ["cd web && sh ../run.sh || { echo bad; exit 1; }", ["run.sh"]],
    ["sh run.sh || bad=1; node a.js; [ -z $bad ]", ["run.sh"]],
    ["tools/ci.sh", ["tools/ci.sh", "a.py"]],
    ["make each", ["tests/a.sh", "tests/b.sh"]],
    ["make inner", ["run.sh"]],
    ["npm run all", ["a.js"]],
    [".venv/bin/python a.py", ["a.py"]],
    ["sh run.sh | grep -x 5", []],
    ['test "$(sh add.sh 2 3)" = 5', []],
    ["python3 a.py > out && cmp out expected", []],
    ["sh run.sh; pytest a.py", []],
    ["../outside.sh", []],
  ];
  assert.deepEqual(cases.map(([line]) => [line, factsOf(line).scripts]), cases);
  assert.deepEqual(analyseCheck(["node", "a.js"], filesFrom(FILES)).scripts, ["a.js"]);
});

Deno.test("every program behind a check is named", () => {
  const cases = [
    ["npm test", "npm eslint cross-env c8 mocha"],
    ["pnpm --filter web test", "pnpm vitest"],
    ["npm test --prefix web", "npm vitest"],
    ["yarn jest", "yarn jest"],
    ["deno task test", "deno tsc"],
    ["make test", "make sh ruff python3 pytest"],
    ["make PY=pypy3", "make sh flake8 pypy3 pytest"],
    ["make built", "make sh cc test"],
    ["uv run --with x coverage run -m pytest", "uv coverage pytest"],
    ["node node_modules/jest/bin/jest.js", "node jest"],
  ];
  assert.deepEqual(cases.map(([line]) => [line, factsOf(line).programs.slice(1).join(" ")]), cases);
});

Deno.test("no text in a script, a makefile or a manifest makes the analysis throw", () => {
  const pieces = [
    ..."\n\t $(){}:;=%,'\"\\|&#",
    "$(A)",
    "A",
    "test",
    "make",
    "sh a.sh",
    "if ",
    "ifeq",
    "else",
    "define ",
    "trap ",
    ".",
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 40, size: "max" }).map((parts) => parts.join(""));
  const property = fc.property(text, text, (first, second) => {
    const files = filesFrom({ "a.sh": first, Makefile: `test:${second}`, "package.json": first });
    assert.ok(analyseCheck(shellArgv("sh a.sh; make test; npm test"), files).canFail);
  });
  fc.assert(property, seededRuns(1000));
});
