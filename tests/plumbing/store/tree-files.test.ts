import assert from "node:assert/strict";
import { scanProject } from "../../../plumbing/scan/scan.ts";
import { ensureStore } from "../../../plumbing/store/store.ts";
import { filesOf } from "../../../plumbing/store/tree-files.ts";
import { project } from "../../support/project.ts";

Deno.test("a tree's files are read as text, through the links that stay inside it", async () => {
  using user = project({ "a/b.txt": "\ufeffone\r\n", large: "x".repeat(9 << 20) });
  await user.sh("ln -s b.txt a/near && ln -s /a/b.txt absolute && ln -s ../a/b.txt out && ln -s loop loop");
  using store = ensureStore({ folder: user.root, source: "library" });
  const files = filesOf(store.objects, (await scanProject(store, true)).tree);

  assert.deepEqual([...files.paths()], ["a/b.txt", "a/near", "absolute", "large", "loop", "out"]);
  assert.deepEqual(["a/b.txt", "a/near"].map(files.text), ["one\r\n", "one\r\n"]);
  for (const path of ["a", "a/b.txt/c", "none", "large", "absolute", "out", "loop"]) {
    assert.equal(files.text(path), undefined, path);
  }
  assert.deepEqual(["a", "large", "none"].map(files.has), [true, true, false]);
});
