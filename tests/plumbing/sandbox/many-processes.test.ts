import assert from "node:assert/strict";
import { project } from "../../support/project.ts";
import { gilRun, graph, started, task, verified } from "../../support/runs.ts";
import { printed, processesWith } from "../../support/sandbox.ts";

Deno.test("a run's many processes see the same /etc as a single check, and cannot write to it", async () => {
  using user = project();
  const survey =
    "{ find /etc; find /etc -type f -exec sha256sum {} +; } 2>/dev/null | sort | sha256sum; ! touch /etc/new /etc/hosts";
  await verified(user, graph(Array.from({ length: 8 }, (_, index) => task(`t${index}`, [], survey))));

  const { logs } = await gilRun(user, ["logs", "greeting"]);
  const surveys = logs.filter(({ task }) => task).map(({ receipt }) => receipt.stdout.text);
  assert.deepEqual(surveys, Array(8).fill(`${await printed(user, `(${survey}) 2>/dev/null`)}\n`));
  assert.match(await user.sh("ls .gil/cache/sandbox/node_modules"), /^etc-/m);
});

Deno.test("a run that stops early leaves no waiting sandbox and none of its folders", async () => {
  using user = project();
  const later = ["b", "c", "d"].map((id) => task(id, ["a"]));
  const { execution } = await started(user, graph([task("a", [], "false"), ...later]));
  assert.equal(execution, "paused");
  assert.deepEqual(processesWith(user.path(".gil")), []);
  assert.doesNotMatch(await user.sh("ls .gil/cache/sandbox/node_modules"), /^run-/m);
});
