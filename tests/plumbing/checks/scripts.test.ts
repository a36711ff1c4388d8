import assert from "node:assert/strict";
import { shellArgv } from "../../../plumbing/checks/check.ts";
import { checkingScripts, scriptsOf } from "../../../plumbing/checks/scripts.ts";

const check = (line) => ({ argv: shellArgv(line) });

Deno.test("a check's scripts are the project's files that it runs, not those that it reads", () => {
  const cases = [
    ["./run.sh data/in.csv", ["run.sh"]],
    ["TZ=UTC timeout 5 python3 -u 'tools/a.py' | sh b.sh", ["tools/a.py", "b.sh"]],
    ["cd web && deno run -A main.ts", ["main.ts"]],
    [".venv/bin/python a.py", ["a.py"]],
    ["python3 -m pytest tests/a.py", []],
    ["grep x src/a.js; /usr/bin/true; ../outside.sh; npm test", []],
  ];
  for (const [line, scripts] of cases) assert.deepEqual(scriptsOf(check(line)), scripts, line);
});

Deno.test("only a script whose name says that it judges is pinned", () => {
  const lines = ["./ci.sh", "node tools/check-dates.js", "python3 checker.py", "node src/main.js"];
  assert.deepEqual(checkingScripts(lines.map(check)), ["**/ci.sh", "**/tools/check-dates.js"]);
});
