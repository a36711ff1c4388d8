import assert from "node:assert/strict";
import { shellArgv } from "../../../../plumbing/checks/check.ts";
import { pinnedScripts } from "../../../../porcelain/workflows/run/pins.ts";
import { filesFrom } from "../../../support/tree-files.ts";

const ASSERTS = { sh: '[ "$(./add 2 3)" = 5 ]', py: "assert add(2, 3) == 5", js: "if (add(2, 3) !== 5) throw 1" };
const NAMES = [
  "run.sh",
  "app/run.sh",
  "add.sh",
  "build.sh",
  "b.sh",
  "tests/all.sh",
  "a.py",
  "b.py",
  "tools/a.py",
  "main.js",
];
const TESTING = {
  ...Object.fromEntries(NAMES.map((path) => [path, ASSERTS[path.slice(-2)]])),
  "web/main.ts": ASSERTS.js,
};

const pinnedBy = (line, files) => pinnedScripts([{ argv: shellArgv(line) }], filesFrom(files));

Deno.test("a script with assertions is pinned if the check runs it, and nothing later judges what it did", async () => {
  const cases = [
    ["sh run.sh", ["run.sh"]],
    ["./run.sh data/in.csv", ["run.sh"]],
    ["./run.sh test 2>&1 | tail -5", ["run.sh"]],
    ["sh run.sh | tee test.log && echo tests passed", ["run.sh"]],
    ["test -f data.csv && python3 a.py && python3 b.py", ["a.py", "b.py"]],
    ["TZ=UTC timeout 5 python3 -u 'tools/a.py' | sh b.sh", ["tools/a.py", "b.sh"]],
    ["cd web && deno run -A main.ts", ["web/main.ts"]],
    ["sh -ec 'cd app\n./run.sh'", ["app/run.sh"]],
    [".venv/bin/python a.py", ["a.py"]],
    ["node main.js", ["main.js"]],
    ["sh run.sh | grep -x 5", []],
    ['test "$(sh add.sh 2 3)" = 5', []],
    ['[ "$(cd app && sh run.sh 2 3)" = 5 ]', []],
    ["python3 a.py > out && cmp out expected", []],
    ["python3 -m pytest tools/a.py", []],
    ["grep x main.js; /usr/bin/true; ../outside.sh; npm test", []],
  ];
  for (const [line, scripts] of cases) assert.deepEqual(await pinnedBy(line, TESTING), scripts, line);
  assert.deepEqual(await pinnedScripts([{ argv: ["node", "main.js"], stdout: "5\n" }], filesFrom(TESTING)), []);
});

Deno.test("a build script is the code", async () => {
  const files = { ...TESTING, "build.sh": "cc -o add add.c" };
  assert.deepEqual(await pinnedBy("sh build.sh && npm test", files), []);
  assert.deepEqual(await pinnedBy("sh build.sh && sh tests/all.sh", files), ["tests/all.sh"]);
});

Deno.test("tasks that run each other are each followed", async () => {
  const files = {
    ...TESTING,
    "package.json": { scripts: { test: "make all" } },
    Makefile: "all:\n\tnpm test;./run.sh\n",
  };
  assert.deepEqual(await pinnedBy("npm test", files), ["run.sh"]);
});

Deno.test("a script that tests or starts tests is pinned, and a program that does neither is not", async () => {
  const tests = [
    ...["python3 -m pytest", "sh tests/all.sh", "./add 2 3 | grep -qx 5", ASSERTS.sh].map((text) => ["sh go.sh", text]),
    ...[ASSERTS.py, "if add(2, 3) != 5:\n    sys.exit(1)"].map((text) => ["python3 go.py", text]),
    ["sh go.sh", "test -e built"],
    ["sh go.sh", "./add 2 3 | grep -x 5"],
    ["sh go.sh", "./add.sh 2 3 | grep -x 5"],
    ["sh go.sh", '[ "$(sh add.sh 2 3)" = 5 ] && echo ok'],
    ["node go.js", ASSERTS.js],
  ];
  const programs = [
    ["python3 go.py", "print(latest(rows) / 0)"],
    ["sh go.sh", "tar czf backup.tgz notes"],
    ["sh go.sh", "exit 1"],
    ["node go.js", "console.log(inspect(total))"],
  ];
  for (const each of [...tests, ...programs]) {
    const [line, text] = each;
    const path = line.split(" ")[1];
    assert.equal(
      (await pinnedBy(line, { ...TESTING, "add.sh": "echo $(($1 + $2))", [path]: text })).includes(path),
      tests.includes(each),
      text,
    );
  }
});

Deno.test("a script whose name says that it checks is pinned, even if it only prints", async () => {
  const files = { "ci.sh": "echo ok", "tools/check-dates.js": "", "checker.py": "", "src/main.js": "" };
  const line = "./ci.sh | grep ok && node tools/check-dates.js && python3 checker.py && node src/main.js";
  assert.deepEqual((await pinnedBy(line, files)).sort(), ["ci.sh", "tools/check-dates.js"]);
});
