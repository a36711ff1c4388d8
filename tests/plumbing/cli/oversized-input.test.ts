import assert from "node:assert/strict";
import * as gil from "../../../porcelain/mod.ts";
import { project } from "../../support/project.ts";

/** Runs a command line that may have 1 GB of memory and a few seconds of processor time, however loaded the machine is. */
function capped(p, line) {
  return p.run(["bash", "-c", `ulimit -d ${2 ** 20} -t 5; ${line}`]);
}

Deno.test("endless input is refused by each command that reads any", async () => {
  using p = project({ a: "one" });
  await p.sh("gil save; gil start; gil key > ../key.pem");
  const commands = [
    ...["next", "open", "close", "cycle close", "amend", "append-event", "parse-report", "parse-contract"],
    ...["run-checks --tree save:1", "read-object --batch", "write-object --stdin-paths"],
    ...["run plan --contract /dev/zero", "search --add /dev/zero"],
    ...["verify-evidence /dev/zero --key ../key.pem", "verify-evidence a --key /dev/zero"],
  ];
  for (const command of commands) {
    const { code, stderr } = await capped(p, `gil ${command} < /dev/zero`);
    assert.ok([1, 2].includes(code) && /larger than \d+ MiB/.test(stderr), `${command}: ${stderr}`);
  }
  assert.match((await capped(p, "truncate -s 2G ../huge; gil write-object ../huge")).stderr, /larger than 1024 MiB/);
});

const numbered = (count, make) => Array.from({ length: count }, (_, number) => make(number));
const LONG = "a".repeat(500_000);
const REPORTS = {
  "many fields": [numbered(100_000, (n) => `b${n}: 1`).join("\n"), /more than 1000 fields/],
  "a long name with many children": [
    [`${LONG}:`, ...numbered(40_000, (n) => ` b${n}: 1`)].join("\n"),
    /200 characters/,
  ],
  "the same in JSON": [`{"${LONG}":{${numbered(40_000, (n) => `"${n}":1`)}}}`, /200 characters/],
  "a long name with one child over and over": [`{"${LONG}":{${numbered(40_000, () => '"b":1')}}}`, /200 characters/],
};

for (const [kind, [report, cause]] of Object.entries(REPORTS)) {
  Deno.test(`a Report with ${kind} is refused in a few lines`, async () => {
    using p = project({ "../report": report });
    const { code, stderr } = await capped(p, "gil next < ../report");
    assert.match(stderr, cause);
    assert.ok(code === 1 && stderr.length < 10_000);
  });
}

Deno.test("the library holds a Report and an event to their limits", async () => {
  using p = project();
  await assert.rejects(gil.next(p.root, { question: "x".repeat(2 ** 20) }), { code: "too-large" });
  await assert.rejects(gil.save(p.root, "x".repeat(2 ** 25)), { code: "too-large" });
});

Deno.test("a huge ignore file or too deep a folder is named, and a deep file comes back", async () => {
  using p = project({ [`${"d/".repeat(200)}file`]: "deep" });
  await p.sh("gil save; rm -r d; gil undo");
  assert.equal(p.read(`${"d/".repeat(200)}file`), "deep");
  p.write({ [`${"d/".repeat(1001)}file`]: "deeper" });
  assert.match((await p.refused(["save"])).message, /more than 1000 folders deep/);
  assert.match(
    (await capped(p, "truncate -s 2G .gitignore; gil save")).stderr,
    /\.gitignore \(it is larger than 1 MiB/,
  );
});

Deno.test("a command with too many words is not taken for a broken sandbox", async () => {
  using p = project();
  assert.equal((await p.refused(["check", "--", "true", ...numbered(9000, String)])).code, "too-large");
});

Deno.test("evidence with a great many signatures is refused before any is tried", async () => {
  const signatures = numbered(10_000, () => ({ sig: "A".repeat(86) }));
  const envelope = { payloadType: "application/vnd.in-toto+json", payload: "A".repeat(2 ** 22), signatures };
  using p = project({ envelope: JSON.stringify(envelope) });
  const { stderr } = await capped(p, "gil key > key.pem; gil verify-evidence envelope --key key.pem");
  assert.match(stderr, /not gil evidence: signatures/);
});
