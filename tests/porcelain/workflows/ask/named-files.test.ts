import assert from "node:assert/strict";
import { currentFiles } from "../../../../plumbing/search/current-files.ts";
import { ensureStore } from "../../../../plumbing/store/store.ts";
import { namedFiles } from "../../../../porcelain/workflows/ask/named-files.ts";
import { ProjectFiles } from "../../../../porcelain/workflows/ask/project-files.ts";
import { project } from "../../../support/project.ts";

const PATHS = [
  ...["add.sh", "tests/add.sh", "src/date.js", "src/update.js", "Makefile", "test", "docs/my notes.md", "한글.txt"],
  ...["app/[id].tsx", ".gitignore", ...["a", "b", "c", "d"].map((folder) => `${folder}/index.js`)],
];

Deno.test("a question names files as people write them", async () => {
  using sample = project(Object.fromEntries(PATHS.map((path) => [path, "\n"])));
  using store = ensureStore({ folder: sample.root, source: "library" });
  const files = new ProjectFiles(sample.root, await currentFiles(store));

  for (
    const [question, paths, isComplete = true, here = ""] of [
      ["What is add.sh?", ["add.sh"]],
      ["What is add.sh?", ["tests/add.sh"], true, "tests"],
      ["And ../add.sh?", ["add.sh"], true, "tests"],
      ["See `./tests/add.sh:3`.", ["tests/add.sh"]],
      [`Explain ${sample.root}/src/date.js`, ["src/date.js"]],
      ["Does DATE.JS call Math.round, e.g. here?", ["src/date.js"]],
      ["Explain update.js.", ["src/update.js"]],
      ["date.js는 무엇을 하나요?", ["src/date.js"]],
      ["한글.txt에는?".normalize("NFD"), ["한글.txt"]],
      ["Which test does the Makefile run?", ["Makefile"]],
      ["Run ./test?", ["test"]],
      ['Sum up "my notes.md" and app/[id].tsx', ["app/[id].tsx", "docs/my notes.md"]],
      ["What does .gitignore hide?", [".gitignore"]],
      ["What is b/index.js?", ["b/index.js"]],
      ["What is index.js?", [], false],
      ["Compare date.js and missing.js", ["src/date.js"], false],
      ["What is lib/date.js?", [], false],
      ["What is date.json?", []],
    ]
  ) assert.deepEqual(namedFiles(files, question, here), { paths, isComplete }, question);
});
