import assert from "node:assert/strict";
import { shellArgv } from "../../../plumbing/checks/check.ts";
import { judgesOf } from "../../../plumbing/checks/judges.ts";

Deno.test("a script is a check's judge unless a later command judges what it did", () => {
  const cases = [
    ["sh run.sh", ["run.sh"]],
    ["./run.sh test 2>&1 | tail -5", ["run.sh"]],
    ["sh run.sh | tee test.log && echo tests passed", ["run.sh"]],
    ["test -f data.csv && python3 a.py && python3 b.py", ["a.py", "b.py"]],
    ["sh run.sh | grep -x 5", []],
    ['test "$(sh add.sh 2 3)" = 5', []],
    ['[ "$(cd app && sh add.sh 2 3)" = 5 ]', []],
    ["python3 app.py > out && cmp out expected", []],
    ["sh build.sh && npm test", []],
    ["sh build.sh && sh tests/all.sh", ["tests/all.sh"]],
  ];
  for (const [line, judges] of cases) assert.deepEqual(judgesOf({ argv: shellArgv(line) }), judges, line);
  assert.deepEqual(judgesOf({ argv: ["sh", "-ec", "cd app\n./run.sh"] }), ["run.sh"]);
  assert.deepEqual(judgesOf({ argv: ["node", "main.js"] }), ["main.js"]);
  assert.deepEqual(judgesOf({ argv: ["node", "main.js"], stdout: "5\n" }), []);
});

Deno.test("tasks that run each other are each followed once", () => {
  const files = { "package.json": '{"scripts": {"test": "make all"}}', Makefile: "all:\n\tnpm test;./run.sh\n" };
  assert.deepEqual(judgesOf({ argv: ["npm", "test"] }, (path) => files[path]), ["run.sh"]);
});

Deno.test("a program that tests nothing is the code, and no judge", () => {
  const isJudge = (text) => judgesOf({ argv: ["./run"] }, () => text).length > 0;
  const tests = [
    ...["python3 -m pytest", "sh tests/all.sh", "assert add(2, 3) == 5", "./add 2 3 | grep -x 5"],
    ...['[ "$(./add 2 3)" = 5 ]', "if add(2, 3) != 5:\n    sys.exit(1)", "if (add(2, 3) !== 5) throw 1"],
  ];
  const programs = ["print(latest(rows) / 0)", "tar czf backup.tgz notes", "exit 1", "console.log(inspect(total))"];
  assert.deepEqual([tests.filter((text) => !isJudge(text)), programs.filter(isJudge)], [[], []]);
});
