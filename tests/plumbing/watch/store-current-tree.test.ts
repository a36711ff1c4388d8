import assert from "node:assert/strict";
import { scanFolder } from "../../../plumbing/scan/scan.ts";
import { listen } from "../../../plumbing/watch/server.ts";
import { addressOf, privateFolder } from "../../../plumbing/watch/socket-address.ts";
import * as gil from "../../../porcelain/mod.ts";
import { project } from "../../support/project.ts";
import { assertSound, isStored } from "../../support/store.ts";

const KEY = "-----BEGIN PRIVATE KEY-----\n";

const RACES = {
  "is edited": (p) => p.write({ "d/a": "later" }),
  "is deleted": (p) => Deno.removeSync(p.path("d/a")),
  "becomes a secret": (p) => p.write({ "d/a": KEY }),
};

for (const [what, race] of Object.entries(RACES)) {
  Deno.test(`a save scans for itself if a file ${what} just after the watcher's answer`, async () => {
    using p = project({ "d/a": "first" });
    await gil.save(p.root);
    p.write({ "d/a": "as the watcher saw it" });
    const seen = await scanFolder(p.root);
    let hasRaced = false;
    function scan() {
      race(p);
      hasRaced = true;
      return seen;
    }
    Deno.mkdirSync(privateFolder(), { mode: 0o700, recursive: true });
    using _server = listen(addressOf(p.root).socket, { root: p.root, watcher: { scan }, isStillLeader: () => true });

    const { tree } = await gil.save(p.root);
    assert.deepEqual([hasRaced, tree, isStored(p, KEY)], [true, (await scanFolder(p.root)).tree, false]);
    assertSound(p.root);
  });
}
