import assert from "node:assert/strict";
import { Watcher } from "../../../plumbing/watch/watcher.ts";
import { project } from "../../support/project.ts";

Deno.test("programs that read different files at once invalidate nothing", async () => {
  const paths = ["a", "b", "c", "d"].flatMap((folder) => Array.from({ length: 250 }, (_, name) => `${folder}/${name}`));
  using p = project({ ...Object.fromEntries(paths.map((path) => [path, ""])), "../marker": "" });
  let doubts = 0;
  await using watcher = new Watcher(
    { root: p.root, marker: p.path("../marker"), onInvalidate: () => doubts++ },
    new Map(),
  );
  await watcher.coverage();

  doubts = 0;
  await p.sh('for folder in a b c d; do cat "$folder"/* "$folder"/* "$folder"/* & done; wait');
  await watcher.scan();
  assert.equal(doubts, 0);
});
