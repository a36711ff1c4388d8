import assert from "node:assert/strict";
import { project } from "../../support/project.ts";
import { gilRun, graph, task, verified } from "../../support/runs.ts";

Deno.test("a run's later processes see the same /etc as its first, and cannot write to it", async () => {
  using user = project();
  const survey =
    "{ find /etc; find /etc -type f -exec sha256sum {} +; } 2>/dev/null | sort | sha256sum; ! touch /etc/new /etc/hosts";
  await verified(user, graph(Array.from({ length: 8 }, (_, index) => task(`t${index}`, [], survey))));

  const { logs } = await gilRun(user, ["logs", "greeting"]);
  const surveys = logs.filter(({ task }) => task).map(({ receipt }) => receipt.stdout.text);
  assert.deepEqual([surveys.length, new Set(surveys).size], [8, 1]);
  assert.match(await user.sh("ls .gil/cache/sandbox/node_modules"), /^etc-/m);
});
