import assert from "node:assert/strict";
import { project, REPOSITORY } from "../support/project.ts";
import { traced } from "../support/store.ts";

/** The text of the program's scripts that a command reads. */
async function codeReadBy(user, words) {
  const { calls } = await traced(user, ["-e", "trace=openat"], words);
  const scripts = new Set(calls.flatMap((call) => /"([^"]*\/lib\/gil\/[^"]*\.js)"/.exec(call)?.[1] ?? []));
  return Array.from(scripts, (path) => Deno.readTextFileSync(path)).join("\n");
}

Deno.test("a command reads only its own code, and a frequent one none of the runtime's slow modules", async () => {
  using user = project();
  await user.gil(["start"]);
  for (const words of [["status"], ["context"], ["hook", "PreToolUse"]]) {
    const code = await codeReadBy(user, words);
    const imported = new Set(Array.from(code.matchAll(/^(?:import|\}).* "(node:.*)";$/gm), (match) => match[1]));
    assert.deepEqual(imported, new Set(["node:sqlite"]), words[0]);
    assert.ok(code.length < 500_000, `${words[0]} reads ${code.length} bytes`);
  }
  const { length } = await codeReadBy(user, ["save"]);
  assert.ok(length < 500_000, `save reads ${length} bytes`);
});

Deno.test("NOTICES has the licence of a bundled library, and none of a library that only tests use", () => {
  const notices = Deno.readTextFileSync(`${REPOSITORY}/dist/lib/gil/NOTICES`);
  for (const name of ["valibot", "path-browserify", "@nats-io/nats-core"]) assert.ok(notices.includes(`==== ${name} `));
  assert.ok(!notices.includes("==== fast-check "));
});
