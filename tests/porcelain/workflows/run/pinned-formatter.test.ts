import assert from "node:assert/strict";
import { project } from "../../../support/project.ts";
import { checkOf, contract, sh, started } from "../../../support/runs.ts";

Deno.test("a formatter that only the pins hold back is told the way, and apply names the run that took it", async () => {
  using here = project({ "tests/a.sh": "true \n" });
  const terms = {
    writablePaths: ["tests"],
    writer: sh("sed -i 's/ $//' tests/a.sh"),
    checks: [checkOf("! grep ' $' tests/a.sh")],
  };
  await started(here, terms);
  assert.match(await here.sh("gil run inspect greeting"), /Only the pinned files stand in the way.*"unprotect"/);

  Deno.writeTextFileSync(`${here.outside}/freed.json`, JSON.stringify(contract({ ...terms, unprotect: ["tests"] })));
  assert.match(
    (await here.onTerminal("gil run amend greeting --contract ../freed.json")).stdout,
    /greeting\.2: verified/,
  );
  const { stderr } = await here.run(["gil", "run", "apply", "greeting", "--execute"]);
  assert.match(stderr, /goes on as greeting\.2: gil run inspect greeting\.2/);
});
