import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { findCommand } from "../../plumbing/system/search-path.ts";
import { sampleModel } from "../support/answers.ts";
import { project } from "../support/project.ts";
import { conclusion, DEFINE, HANDOFF, INTERVIEW, next, VERIFY } from "../support/reports.ts";
import { checkOf, gilRun, refusedRun, verified } from "../support/runs.ts";

const SUBTRACTS = "echo $(($1 - $2))\n";
const ADDS = "echo $(($1 + $2))\n";

Deno.test("in a repository with no git on PATH, each workflow does its job and only publish is refused", async () => {
  using p = project({ "add.sh": SUBTRACTS, "test.sh": 'test "$(sh add.sh 2 3)" = 5\n' });
  const programs = ["bash", "sh", "bwrap"].map((name) => findCommand(name));
  const head = await p.sh("git init -q; git add -A; git commit -qm Base; git rev-parse HEAD");
  await p.sh(`mkdir ../bin; ${programs.map((path) => `ln -s ${path} ../bin/${basename(path)}`).join("; ")}`);
  p.env.PATH = `${p.env.PATH.split(":")[0]}:${join(p.outside, "bin")}`;
  assert.equal((await p.run(["git", "--version"])).code, 127);

  using model = sampleModel();
  assert.equal((await p.gil(["ask", "--base-url", model.url, "What does add.sh print?"])).reviewed, true);
  assert.equal((await p.gil(["search", "echo"])).hits[0].path, "add.sh");

  await verified(p, { checks: [checkOf("test -s greeting.txt")] });
  assert.equal((await refusedRun(p, ["publish", "greeting", "--parent", head])).code, "no-git");
  await gilRun(p, ["apply", "greeting", "--execute"]);
  assert.equal(p.read("greeting.txt"), "hello");

  await p.gil(["start", "--unattended"]);
  for (const report of [INTERVIEW, { approved: "yes" }, HANDOFF, { ...DEFINE, check: "sh test.sh" }]) {
    await next(p, report);
  }
  p.write({ "add.sh": "" });
  await p.gil(["restore"]);
  assert.equal(p.read("add.sh"), SUBTRACTS);
  p.write({ "add.sh": ADDS });
  assert.match(await p.sh("gil diff"), /^\+echo \$\(\(\$1 \+ \$2\)\)$/m);
  await next(p, VERIFY);
  assert.equal((await next(p, conclusion("success"))).cycle.assurance, "proven");
  assert.equal((await p.gil(["monitor"])).now.phase, "solved");

  await p.sh("gil check --evidence ../evidence.json -- sh test.sh; gil key > ../public.pem");
  await p.sh("gil verify-evidence ../evidence.json --key ../public.pem --tree .");
  await p.sh("gil setup claude --execute; gil gc --execute; gil fsck");
});
