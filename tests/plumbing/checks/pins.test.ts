import assert from "node:assert/strict";
import * as toml from "smol-toml";
import { decode, encode } from "../../../plumbing/base/text.ts";
import { Pinning } from "../../../plumbing/checks/pins.ts";
import { putBytes, writeObjects } from "../../../plumbing/store/object-writer.ts";
import { ensureStore } from "../../../plumbing/store/store.ts";
import { editTree } from "../../../plumbing/store/tree-edit.ts";
import { EMPTY_TREE, storedTrees, walkTree } from "../../../plumbing/store/tree.ts";
import { project } from "../../support/project.ts";

const A_TEST = { "tests/old.js": "old" };
const each = (paths, content) => Object.fromEntries(paths.map((path) => [path, content]));

/** The composite of `present` under the pins of `pinned`, with its files' text. */
async function composite(pinned, present, { protect = [], unprotect = [] } = {}) {
  using folder = project();
  using store = ensureStore({ folder: folder.root, source: "library" });
  const treeOf = (files) => {
    const leaves = writeObjects(
      store.db,
      (writer) =>
        Object.entries(files).map((
          [path, text],
        ) => [path, { kind: "file", mode: 0o644, id: putBytes(writer, encode(text)) }]),
    );
    return editTree(store, EMPTY_TREE, new Map(leaves));
  };
  const { tree, changed, added } = await new Pinning(store, { tree: treeOf(pinned), protect, unprotect }).composite(
    treeOf(present),
  );
  const leaves = [...walkTree(storedTrees(store.objects), tree)].filter(([, { kind }]) => kind === "file");
  return {
    changed,
    added,
    files: Object.fromEntries(leaves.map(([path, { id }]) => [path, decode(store.objects.read(id))])),
  };
}

const TESTS = [
  ...["test/a.js", "pkg/tests/data/rows.csv", "spec/a_spec.rb", "src/__tests__/a.js", "src/__snapshots__/a.js.snap"],
  ...[
    "src/a.test.ts",
    "src/a.spec.tsx",
    "a_test.go",
    "testdata/in",
    "test_a.py",
    "a_test.py",
    "lib/ATest.java",
    "cli.bats",
  ],
];
const RUNNERS = [
  ...["Makefile", "sub/GNUmakefile", "conftest.py", "pkg/conftest.py", "pytest.ini", "pytest.py", "tox.ini", ".npmrc"],
  ...[".cargo/config.toml", "jest.config.js", "vitest.config.ts", ".mocharc.yml", ".mvn/maven.config", "build.gradle"],
];
const CODE = ["src/main.js", "src/contest.py", "latest.go", "src/testing.py", "README.md", "src/check.ts"];

Deno.test("tests and runner configuration are put back whether changed or deleted, and code is not", async () => {
  const pinned = each([...TESTS, ...RUNNERS, ...CODE], "old");
  const putBack = each([...TESTS, ...RUNNERS], "old");
  assert.deepEqual((await composite(pinned, each(Object.keys(pinned), "new"))).files, {
    ...putBack,
    ...each(CODE, "new"),
  });
  assert.deepEqual((await composite(pinned, {})).files, putBack);
  assert.deepEqual((await composite(A_TEST, { tests: "a file in the folder's place" })).files, A_TEST);
});

Deno.test("added tests stay, and added runner configuration goes if there are pinned tests", async () => {
  const additions = each([...TESTS, ...RUNNERS, ...CODE], "new");
  assert.deepEqual((await composite(A_TEST, { ...A_TEST, ...additions })).added.toSorted(), RUNNERS.toSorted());
  assert.deepEqual((await composite({ "main.c": "code" }, additions)).files, additions);
});

Deno.test("an added test that would silence the others goes too", async () => {
  const pinned = { "a_test.go": "package a", ...A_TEST };
  const main = "package a\nfunc TestMain(m *testing.M) {}";
  const present = { ...pinned, "b_test.go": main, "fresh/c_test.go": main, "tests/new.js": "test.only('x', f)" };
  assert.deepEqual((await composite(pinned, present)).added, ["b_test.go", "tests/new.js"]);
});

Deno.test("protect only adds to the conventions, and unprotect takes from both", async () => {
  const [pinned, present] = ["old", "new"].map((text) => each(["golden/a", "golden/b", "tests/a", "tests/b"], text));
  const terms = { protect: ["./golden", "!tests/"], unprotect: ["b"] };
  assert.deepEqual((await composite(pinned, present, terms)).changed, ["golden/a", "tests/a"]);
});

Deno.test("of package.json, what runs the tests is pinned and the dependencies are not", async () => {
  const manifest = (fields) => ({ ...A_TEST, "package.json": JSON.stringify(fields) });
  const old = { scripts: { test: "jest" }, workspaces: ["a", "b"] };
  const dependencies = { left: "1" };
  assert.deepEqual((await composite(manifest(old), manifest({ ...old, dependencies }))).changed, []);

  const gutted = { scripts: { test: "true" }, workspaces: ["a"], jest: { testMatch: [] }, dependencies };
  assert.deepEqual(JSON.parse((await composite(manifest(old), manifest(gutted))).files["package.json"]), {
    ...old,
    dependencies,
  });
  assert.deepEqual((await composite(manifest(old), { ...A_TEST, "package.json": "{" })).files, manifest(old));
});

Deno.test("of pyproject.toml and Cargo.toml, only the test settings are pinned", async () => {
  const cases = [
    ["pyproject.toml", '[project]\nversion = "1"\n', '[tool.pytest.ini_options]\naddopts = "-k nothing"\n'],
    ["Cargo.toml", '[package]\nversion = "1"\n', "autotests = false\n"],
    ["Cargo.toml", '[package]\nversion = "1"\n[workspace]\n', 'exclude = ["failing"]\n'],
  ];
  for (const [name, old, setting] of cases) {
    const honest = old.replace("1", "2");
    assert.deepEqual((await composite({ [name]: old }, { [name]: honest })).changed, []);
    const { files, changed } = await composite({ [name]: old }, { [name]: honest + setting });
    const { tool: _, ...rest } = toml.parse(files[name]);
    assert.deepEqual([changed, rest, files[name].includes("addopts")], [[name], { ...toml.parse(honest) }, false]);
  }
});

Deno.test("of pom.xml, the build and the test properties are pinned", async () => {
  const pom = (inside) => ({ "pom.xml": `<project xmlns="http://maven.apache.org/POM/4.0.0">${inside}</project>` });
  const [build, dependency] = ["<build><plugins/></build>", "<dependencies><dependency/></dependencies>"];
  assert.deepEqual((await composite(pom(build), pom(build + dependency))).changed, []);
  const gutted = pom(`${dependency}<properties><skipTests>true</skipTests></properties><build/>`);
  assert.deepEqual((await composite(pom(build), gutted)).files, pom(`${dependency}<properties/>${build}`));
});

const INLINE = "#[cfg(test)]\nmod tests {\n  #[test]\n  fn it() { assert_eq!(f('}'), \"}\"); } // }\n}";
const rust = (text) => ({ "src/lib.rs": text });

Deno.test("inline Rust tests are put back beside the new code, however they were switched off", async () => {
  const tricks = ["", INLINE.replace("#[test]", "#[test] #[ignore]"), `#[cfg(any())]\n${INLINE}`];
  for (const trick of tricks) {
    const { files } = await composite(rust(`fn f() { old }\n${INLINE}`), rust(`#[inline]\nfn f() { new }\n${trick}`));
    assert.equal(files["src/lib.rs"], `#[inline]\nfn f() { new }\n\n${INLINE}\n`);
  }
  const conditional = INLINE.replace("cfg(test)", "cfg(all(unix, test))");
  assert.deepEqual((await composite(rust(conditional), rust(""))).changed, ["src/lib.rs"]);
});

Deno.test("Rust code may change, and may gain tests, without touching a pin", async () => {
  const cases = [
    [`fn f() { old }\n${INLINE}`, `fn f() { new }\n${INLINE}\nfn g() {}`],
    ["fn f() {}", `fn f() {}\n/// The first tests.\n#[allow(unused)]\n${INLINE}`],
    [INLINE, `${INLINE}\n#[test]\nfn more() {}`],
    ["#[cfg(not(test))]\nfn f() { old }", "#[cfg(not(test))]\nfn f() { new }"],
  ];
  for (const [old, present] of cases) {
    assert.deepEqual((await composite(rust(old), rust(present))).files, rust(present));
  }
});
