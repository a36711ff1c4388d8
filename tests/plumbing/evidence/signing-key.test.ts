import assert from "node:assert/strict";
import { project } from "../../support/project.ts";

Deno.test("the key is made once, outside the project, for its owner alone", async () => {
  using folder = project({}, { ordinary: true });
  await folder.transcript(`
    $ umask 0; for each in 1 2 3; do gil key > ../$each.pem & done; wait; cmp ../1.pem ../2.pem && cmp ../1.pem ../3.pem
    $ cd ~/.local/state && stat -c '%a %n' gil gil/*
    700 gil
    600 gil/signing-key.pem
    $ openssl pkey -in ~/.local/state/gil/signing-key.pem -pubout | cmp - ../1.pem
    $ XDG_STATE_HOME=state gil key | cmp - ../1.pem && ls -A
    $ XDG_STATE_HOME=~/state gil key --json
    {..."privateKeyFile":".../home/state/gil/signing-key.pem"}
  `);
});

Deno.test("GIL_SIGNING_KEY_FILE names the key that signs", async () => {
  using folder = project();
  const env = { GIL_SIGNING_KEY_FILE: folder.path("../ci.pem") };
  const output = await folder.sh(
    `
    openssl genpkey -algorithm ed25519 -out ../ci.pem && openssl pkey -in ../ci.pem -pubout -out ../public.pem
    gil check --evidence ../evidence.json -- true > /dev/null
    gil verify-evidence ../evidence.json --key ../public.pem
  `,
    { env },
  );
  assert.equal(output, "passed\ttrue");
  assert.equal(folder.has("../home/.local/state/gil/signing-key.pem"), false);
});

Deno.test("a named key that is missing or unusable stops the check before it runs, and is never replaced", async () => {
  using folder = project({ "../damaged.pem": "not a key" });
  await folder.sh("openssl genpkey -algorithm ec -pkeyopt ec_paramgen_curve:P-256 -out ../other-kind.pem");
  for (
    const [name, cause] of [["absent", /does not exist/], ["damaged", /cannot be used/], ["other-kind", /not Ed25519/]]
  ) {
    const env = { GIL_SIGNING_KEY_FILE: folder.path(`../${name}.pem`) };
    const { code, stdout, stderr } = await folder.run(["gil", "check", "--evidence", "out", "--", "echo", "ran"], {
      env,
    });
    assert.deepEqual([code, stdout], [3, ""]);
    assert.match(stderr, cause);
  }
  assert.deepEqual([folder.has("../absent.pem"), folder.read("../damaged.pem")], [false, "not a key"]);
});
