import assert from "node:assert/strict";
import { project } from "../../../support/project.ts";
import { sh, verified } from "../../../support/runs.ts";

Deno.test("evidence of a run binds its ignored output, and verifies the folder after apply", async () => {
  using user = project({ ".gitignore": "dist/\n", "main.py": "" });
  const writer = sh("mkdir dist __pycache__ && echo built > dist/app && echo junk > __pycache__/main.pyc");
  await verified(user, { writablePaths: ["."], writer });
  await user.sh("gil run evidence greeting > ../evidence.json; gil key > ../key.pem");
  const verify = async () =>
    (await user.run(["gil", "verify-evidence", "../evidence.json", "--key", "../key.pem", "--tree", "."])).code;

  assert.equal(await verify(), 1);
  await user.sh("gil run apply greeting --execute");
  assert.equal(await verify(), 0);
  user.write({ "dist/app": "altered\n" });
  assert.equal(await verify(), 1);
});
