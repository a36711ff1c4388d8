import * as fc from "fast-check";
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { ifPossible, removeAll } from "../../../plumbing/store/files.ts";
import { ensureStore } from "../../../plumbing/store/store.ts";
import { folderReader, PORTABLE_READER } from "../../../plumbing/worktree/folder-reader.ts";
import { scanFolder } from "../../../plumbing/worktree/scan.ts";
import * as gil from "../../../porcelain/mod.ts";
import { project } from "../../support/project.ts";
import { assertSound, settle, traced } from "../../support/store.ts";
import { forAll } from "../../support/trees.ts";

const KEY = "-----BEGIN PRIVATE KEY-----\n";
const FILES = ["a", "x.log", "d/a", "d/x.log", "d/e/a", "d/e/x.log", "f/a", "f/e/a", "d/.env", "d/k.pem"];
const path = fc.constantFrom(...FILES, "d", "d/e", "f", "f/pyvenv.cfg");
const rules = fc.subarray(["*.log", "e/", "a", "/d", "!x.log", "!e", "!.env", "!k.pem", "!f"]);
const ruleFile = fc.constantFrom(".gitignore", "d/.gitignore", ".gilignore", "d/.gilignore", ".git/info/exclude");

const edit = fc.oneof(
  fc.tuple(fc.constant("write"), path, fc.constantFrom("aaaa", "bbbb", KEY)),
  fc.tuple(fc.constant("write"), ruleFile, rules.map((lines) => lines.join("\n"))),
  fc.tuple(fc.constant("remove"), fc.oneof(path, ruleFile)),
  fc.tuple(fc.constant("swap"), path, path),
  fc.tuple(fc.constant("chmod"), path, fc.constantFrom(0o700, 0o755)),
  fc.tuple(fc.constant("link"), path, fc.constantFrom("a", "d")),
  fc.tuple(fc.constant("git"), fc.constantFrom("add -f", "rm -rf --cached"), path),
  fc.tuple(fc.constant("git"), fc.constantFrom("init", "-C d add -f"), fc.constantFrom("d", "x.log")),
);

const EDITS = {
  write(p, path, content) {
    Deno.mkdirSync(dirname(p.path(path)), { recursive: true });
    Deno.writeTextFileSync(p.path(path), content);
    Deno.utimeSync(p.path(path), 1000, 1000);
  },
  remove: (p, path) => removeAll(p.path(path)),
  swap(p, one, other) {
    const aside = join(p.outside, crypto.randomUUID());
    const moves = [[p.path(one), aside], [p.path(other), p.path(one)], [aside, p.path(other)]];
    for (const [from, to] of moves) ifPossible(() => Deno.renameSync(from, to));
  },
  chmod: (p, path, mode) => Deno.chmodSync(p.path(path), mode),
  link(p, path, target) {
    removeAll(p.path(path));
    Deno.symlinkSync(target, p.path(path));
  },
  git: (p, words, path) => p.run(["git", ...words.split(" "), path]),
};

const round = fc.record({
  edits: fc.array(edit, { minLength: 1, maxLength: 3 }),
  isSettled: fc.constantFrom(true, true, false),
  isStored: fc.boolean(),
  isPortable: fc.constantFrom(false, false, false, true),
});

for (const folder of ["", "d"]) {
  const where = folder === "" ? "at the top of a repository" : "in a subfolder of a repository";
  Deno.test(`a scan with the cache equals one without, ${where}`, () =>
    forAll(12, fc.array(round, { minLength: 6, maxLength: 10 }), async (rounds) => {
      using p = project(Object.fromEntries(FILES.map((path) => [path, path.endsWith(".pem") ? KEY : "aaaa"])));
      await p.sh("git init -q; echo '*.log' > .gitignore");
      using store = ensureStore({ folder: p.outside, source: "library" });
      const root = join(p.root, folder);

      for (const { edits, isSettled, isStored, isPortable } of rounds) {
        for (const [kind, ...values] of edits) await ifPossible(() => EDITS[kind](p, ...values));
        if (!ifPossible(() => Deno.lstatSync(root).isDirectory)) break;
        if (isSettled) await settle();
        const reader = isPortable ? PORTABLE_READER : folderReader();
        const cached = await scanFolder(root, {
          cacheFile: store.cached("stat"),
          into: isStored ? store : undefined,
          reader,
        });
        const fresh = await scanFolder(root);
        assert.deepEqual([cached.tree, cached.leftAlone], [fresh.tree, fresh.leftAlone]);
        if (isStored) assert.ok(store.objects.hasTree(cached.tree));
      }
      assertSound(p.outside);
    }));
}

for (const [kind, reader] of Object.entries({ native: folderReader(), portable: PORTABLE_READER })) {
  Deno.test(`the ${kind} reader sees a same-size edit made at once, with its mtime put back`, async () => {
    using p = project();
    const options = { cacheFile: join(p.outside, "cache"), reader };
    const trees = new Set();
    for (let count = 1000; count < 1100; count++) {
      EDITS.write(p, "a", String(count));
      trees.add((await scanFolder(p.root, options)).tree);
    }
    assert.equal(trees.size, 100);
  });
}

Deno.test("a same-size edit with its mtime put back is a change, however old the file was", async () => {
  using p = project();
  for (const pause of ["true", "sleep 0.1"]) {
    await p.sh(`printf aaaa > a; touch -r a ../time; ${pause}; gil save; printf bbbb > a; touch -r ../time a`);
    assert.deepEqual((await gil.status(p.root)).changes, [{ path: "a", change: "modified" }]);
    assert.equal((await gil.save(p.root)).reused, false);
  }
});

Deno.test("an ignored folder is never opened, and a second save reads no settled file", async () => {
  using p = project({ ".gitignore": "generated/\n" });
  await p.sh("mkdir src generated; for n in {1..100}; do echo $n > src/$n.c; done; cd generated; touch {1..5000}.o");
  await settle();
  const save = async () => (await traced(p, ["-f", "--seccomp-bpf", "-e", "trace=%file"], ["save"])).calls;
  const opened = (calls, pattern) => calls.filter((call) => /\bopen/.test(call) && pattern.test(call));

  const first = await save();
  assert.equal(opened(first, /src\/\d+\.c"/).length, 100);
  const second = await save();
  assert.deepEqual(opened(second, /\.c"|project\/\.gitignore"/), []);
  p.write({ "src/7.c": "edited" });
  const third = await save();
  assert.equal(opened(third, /\.c"/).length, 1);

  const all = [...first, ...second, ...third];
  assert.deepEqual([...opened(all, /generated/), ...all.filter((call) => /\d\.o"/.test(call))], []);
});

Deno.test("a damaged or deleted cache changes no result", async () => {
  using p = project({ a: "one", "d/b": "two" });
  await settle();
  const { tree } = await gil.save(p.root);
  const cache = p.path(".gil/cache/stat");
  const whole = Deno.readFileSync(cache);
  const flipped = Array.from(whole, (byte, at) => whole.with(at, byte ^ 1)).filter((_, at) => at % 13 === 0);
  for (const bytes of [...flipped, ...[0, 3, 8, whole.length - 4].map((length) => whole.subarray(0, length))]) {
    Deno.writeFileSync(cache, bytes);
    assert.equal((await scanFolder(p.root, { cacheFile: cache })).tree, tree);
  }
  await p.sh("rm -r .gil/cache && touch .gil/cache");
  assert.equal((await gil.save(p.root)).tree, tree);
});

Deno.test("a cache that outlived its database does not stand in for stored files", async () => {
  using p = project({ a: "one", "d/b": "two" });
  await settle();
  await p.sh("gil save; rm -r .gil/store; gil save; rm -r a d; gil undo");
  assert.deepEqual([p.read("a"), p.read("d/b")], ["one", "two"]);
});
