import assert from "node:assert/strict";
import { project } from "../support/project.ts";
import { traced } from "../support/store.ts";

Deno.test("a frequent command loads a few scripts, and none of the runtime's slow modules", async () => {
  using user = project();
  await user.gil(["start"]);
  for (const command of ["status", "help", "context"]) {
    const { calls } = await traced(user, ["-e", "trace=openat"], [command]);
    const scripts = new Set(calls.flatMap((call) => /"([^"]*\/lib\/gil\/[^"]*\.js)"/.exec(call)?.[1] ?? []));
    const code = Array.from(scripts, (path) => Deno.readTextFileSync(path)).join("\n");
    const imported = new Set(Array.from(code.matchAll(/^(?:import|\}).* "(node:.*)";$/gm), (match) => match[1]));
    assert.ok(scripts.size <= 4, `${command} loads ${[...scripts]}`);
    assert.deepEqual(imported, new Set(["node:sqlite"]), command);
  }
});
