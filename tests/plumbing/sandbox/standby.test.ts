import assert from "node:assert/strict";
import * as fc from "fast-check";
import { sleep } from "../../../plumbing/base/async.ts";
import { ifPossible, namesIn } from "../../../plumbing/base/files.ts";
import { localExecutor } from "../../../plumbing/sandbox/executor.ts";
import { writeInside } from "../../../plumbing/sandbox/inside.ts";
import { identify, isGone } from "../../../plumbing/sandbox/process/identity.ts";
import { Standby } from "../../../plumbing/sandbox/standby.ts";
import { editScript, FILES_TO_EDIT } from "../../support/edit-scripts.ts";
import { project } from "../../support/project.ts";
import { Bench, pidsWith } from "../../support/sandbox.ts";
import { until } from "../../support/until.ts";

/** A sandbox that was started for its command has that command among its arguments. */
const HOW_STARTED = "grep -q how-started /proc/1/cmdline && echo afresh >&2 || echo ahead >&2";

/** A project whose processes run as a run's do. */
async function manyIn(files) {
  const resources = new AsyncDisposableStack();
  const p = resources.use(project(files));
  const bench = resources.use(new Bench(p));
  const base = await bench.capture();
  const standby = new Standby(Infinity);
  const { execute } = resources.use(localExecutor(bench.store, bench.environment, { expected: Infinity, standby }));
  resources.use(standby);

  async function run(tree, script, words = []) {
    const argv = ["sh", "-c", `${HOW_STARTED}; exec 2>/dev/null; ${script}`, "sh", ...words];
    const { outputTree, stdout, stderr } = await execute({ tree, argv, writable: [""] });
    return { outputTree, printed: stdout.text, isAhead: stderr.text === "ahead\n" };
  }
  return { p, bench, base, run, [Symbol.asyncDispose]: () => resources.disposeAsync() };
}

Deno.test("a sandbox that was started ahead shows any later tree, and gives the output of an unconfined run", async () => {
  await using many = await manyIn(FILES_TO_EDIT);
  const { bench, base, run } = many;
  const survey = "find . -mindepth 1 -printf '%p %y %m %l\\n' | sort; find . -type f -exec cksum {} + | sort";
  let changedAhead = 0;

  await fc.assert(
    fc.asyncProperty(fc.array(editScript, { minLength: 3, maxLength: 3 }), async (scripts) => {
      let tree = base;
      for (const script of scripts.map((edits) => `${survey}; { ${edits}\n} >/dev/null`)) {
        const [expected, actual] = await Promise.all([bench.run("unconfined", tree, script), run(tree, script)]);
        assert.equal(actual.printed, expected.stdout.text);
        assert.deepEqual(bench.list(actual.outputTree), bench.list(expected.outputTree));
        if (actual.isAhead && tree !== base) changedAhead++;
        tree = actual.outputTree;
      }
    }),
    { seed: 21, numRuns: 20 },
  );
  assert.ok(changedAhead > 0);
});

Deno.test("a command reaches a waiting sandbox byte for byte", async () => {
  await using many = await manyIn({ a: "" });
  const pieces = [
    "'",
    '"',
    "\\",
    "\n",
    "\r",
    " ",
    "\t",
    "$newline",
    "$(id)",
    "`",
    "*",
    "~",
    "#",
    ";",
    "=",
    "가",
    "\x81",
    "\x01",
  ];
  const word = fc.oneof(fc.string({ unit: fc.constantFrom(...pieces) }), fc.string({ unit: "grapheme" }));
  let ahead = 0;

  await fc.assert(
    fc.asyncProperty(fc.array(word, { minLength: 1 }), async (words) => {
      const { printed, isAhead } = await many.run(many.base, `printf '%s\\0' "$@" | base64 -w0`, words);
      assert.deepEqual(Buffer.from(printed, "base64").toString().split("\0"), [...words, ""]);
      if (isAhead) ahead++;
    }),
    { seed: 22, numRuns: 30 },
  );
  assert.ok(ahead > 0);
});

Deno.test("a process finds no trace of earlier ones in folders that are used again", async () => {
  await using many = await manyIn({ a: "", "node_modules/dep/index.js": "" });
  const places = '/tmp /var/tmp "$HOME/.cache" node_modules';
  const attributes = `python3 -c 'import os; print(os.listxattr("/var/tmp"))'`;
  const survey = `find ${places} -xdev -printf '%p %y %m\\n' | sort; find /var/tmp -mtime +1; ${attributes}`;
  const source = "grep ' /var/tmp ' /proc/self/mountinfo | cut -d' ' -f4";
  const clean = (await many.run(many.base, survey)).printed;
  assert.match(clean, /^\[\]$/m);

  const sources = [];
  while (new Set(sources).size === sources.length) {
    assert.ok(sources.length < 50, "No folder was ever used again.");
    sources.push((await many.run(many.base, source)).printed);
  }

  const traces = [
    `for place in ${places}; do : > "$place/left"; done`,
    "find /tmp -mindepth 1 -maxdepth 1 -type d -exec touch {}/left ';'",
    "chmod 700 /var/tmp",
    "touch -d 2001-01-01 /var/tmp",
    "rm -r node_modules/dep",
    `python3 -c 'import os; os.setxattr("/var/tmp", "user.left", b"1")'`,
  ];
  for (const trace of traces) {
    for (let count = 0; count < 2; count++) {
      assert.equal((await many.run(many.base, `${trace} && echo done`)).printed, "done\n", trace);
    }
    const later = await Promise.all([1, 2, 3, 4].map(() => many.run(many.base, survey)));
    assert.deepEqual(later.map(({ printed }) => printed), Array(4).fill(clean), trace);
  }
});

Deno.test("a waiting sandbox is not used for a tree that has other dependency folders, or large changes", async () => {
  await using many = await manyIn({ "web/a": "", "web/node_modules/dep": "" });
  const { base, run } = many;
  for (const change of ["head -c 2000000 /dev/zero > large", "touch $(seq 20)"]) {
    const { outputTree } = await run(base, change);
    assert.equal((await run(outputTree, "true")).isAhead, false, change);
  }

  Deno.renameSync(many.p.path("web"), many.p.path("../web"));
  const bare = await many.bench.capture();
  Deno.renameSync(many.p.path("../web"), many.p.path("web"));
  const listings = [];
  for (const tree of [base, bare, bare, base]) listings.push((await run(tree, "echo * */*/*")).printed);
  const [full, empty] = ["web web/node_modules/dep\n", "* */*/*\n"];
  assert.deepEqual(listings, [full, empty, empty, full]);
});

Deno.test("a sandbox that was killed or waited too long is replaced", async () => {
  await using many = await manyIn({ a: "kept" });
  const { p, base, run } = many;
  await run(base, "true");
  await until(() => pidsWith(p.path(".gil")).length === 0);
  assert.deepEqual(await run(base, "cat a"), { outputTree: base, printed: "kept", isAhead: false });

  // Long enough for the next ones to be ready, and not for them to be dismissed.
  await sleep(300);
  const waiting = pidsWith(p.path(".gil")).flatMap((pid) => identify(pid, null) ?? []);
  for (const { pid } of waiting) ifPossible(() => Deno.kill(pid, "SIGKILL"));
  await until(() => waiting.every(isGone));
  assert.deepEqual(await run(base, "cat a"), { outputTree: base, printed: "kept", isAhead: false });
});

Deno.test("changes meant for a sandbox never reach the live project", () => {
  using p = project({ a: "" });
  using bench = new Bench(p);
  const removal = [{ path: "a", before: { kind: "file" } }];
  assert.equal(writeInside(bench.store, identify(Deno.pid, null), removal), false);
  assert.deepEqual(namesIn(p.root), [".gil", "a"]);
});
