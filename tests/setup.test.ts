import assert from "node:assert/strict";
import { join } from "node:path";
import { project, REPOSITORY } from "./support/project.ts";

Deno.test("set-up without the right to install names the exact command, and installs nothing", async () => {
  const setup = Deno.readTextFileSync(join(REPOSITORY, ".tasks", "setup.sh"));
  using here = project({ "setup.sh": setup, "bin/apt-get": "#!/bin/sh\n: > installed\n" }, { ordinary: true });
  await here.sh("chmod +x bin/apt-get; ln -s $(command -v bash id) bin");
  const { code, stderr } = await here.run(["/bin/sh", "setup.sh", "demo"], { env: { PATH: here.path("bin") } });
  assert.equal(code, 3);
  assert.match(stderr, /^Installing system packages: bubblewrap\n/);
  assert.match(stderr, /sudo sh -c 'apt-get update .* apt-get install .* bubblewrap'\n$/);
  assert.ok(!here.has("installed"));
});
