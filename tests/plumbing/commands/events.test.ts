import assert from "node:assert/strict";
import { project } from "../../support/project.ts";
import { assertSound, refusedWith, sql } from "../../support/store.ts";

const NOTE = '{"type":"note.a","data":{"n":1}}\n';

async function appendTo(p, stdin, flags = "") {
  return (await p.sh(`gil append-event ${flags}`, { stdin })).split("\n").map((line) => JSON.parse(line));
}

Deno.test("notes are appended as claims, and read back by stream, type and position", async () => {
  using p = project();
  await p.sh("gil save");
  const written = await appendTo(p, `\ufeff${NOTE.replace("\n", "\r\n")}\n{"type":"note.b"}`);
  assert.deepEqual(written.map((event) => [event.seq, event.class, event.data]), [[2, "claim", { n: 1 }], [
    3,
    "claim",
    {},
  ]]);
  assert.deepEqual(await p.events("--stream notes"), written);
  assert.deepEqual(await p.events("--type note.a"), written.slice(0, 1));
  assert.deepEqual(await p.events("--after 2"), written.slice(1));
  assert.deepEqual(await p.events("--stream worktree --after 1"), []);
  await refusedWith(p, 2, ["read-events", "--after", "x"]);
});

Deno.test("any JSON value comes back as it was given", async () => {
  using p = project();
  await p.sh("gil init");
  const values = [
    "null",
    '"\\u0000\\u2028😀"',
    "[[],{}]",
    "1e+21",
    '{"__proto__":{"a":1}}',
    '{"toJSON":1}',
    '{"10":1,"9":2}',
  ];
  await appendTo(p, values.map((value) => `{"type":"note.a","data":${value}}\n`).join(""));
  assert.deepEqual((await p.events()).map(({ data }) => data), values.map((value) => JSON.parse(value)));
  assertSound(p.root);
});

Deno.test("one bad line refuses the whole input, and no input can write a fact", async () => {
  using p = project();
  await p.sh("gil init");
  const lines = [
    ...["{", "[]", "null", "{}", '{"type":"save.made"}', '{"type":"note."}', '{"type":"note.a\\n"}'],
    ...['"class":"fact"', '"stream":"worktree"', '"objects":[]', '"data":1e999', '"data":"\\ud800"']
      .concat(`"data":${"[".repeat(20_000)}${"]".repeat(20_000)}`)
      .map((field) => `{"type":"note.a",${field}}`),
  ];
  for (const line of lines) assert.match(await refusedWith(p, 1, ["append-event"], NOTE + line), /^gil: Line 2: /);
  assert.deepEqual(await p.events(), []);
});

Deno.test("of several writers that expect one head, exactly one appends", async () => {
  using p = project();
  await p.sh("gil init");
  const [{ hash }] = await appendTo(p, NOTE, "--expect-head ''");
  const attempt = () => p.run(["gil", "append-event", "--expect-head", hash], { stdin: NOTE + NOTE });
  const results = await Promise.all([attempt(), attempt(), attempt()]);
  assert.deepEqual(results.map(({ code }) => code).sort(), [0, 1, 1]);
  assert.equal((await p.events()).length, 3);
  assertSound(p.root);
});

Deno.test("an altered event is never printed, and fsck names it", async () => {
  using p = project();
  await p.sh("gil init; gil append-event", { stdin: NOTE });
  sql(p, "UPDATE events SET class = 'fact'");
  assert.match(await refusedWith(p, 3, ["read-events"]), /event 1 does not match its hash/);
  await p.transcript(`
    $ gil fsck
    event 1\tevent 1 does not match its hash.
    ...gil: The store is damaged...
    [exit 3]
  `);
});
