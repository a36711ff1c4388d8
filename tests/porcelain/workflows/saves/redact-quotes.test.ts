import assert from "node:assert/strict";
import { Redactor } from "../../../../plumbing/store/redactor.ts";
import * as gil from "../../../../porcelain/mod.ts";
import { FORMS } from "../../../../porcelain/workflows/experiment/state/grammar.ts";
import { isReportProse } from "../../../../porcelain/workflows/saves/redact-quotes.ts";
import { ADD, asked, grounded, PERMIT } from "../../../support/answers.ts";
import { BROKEN, CHECK, FIX, startedLibraryProject } from "../../../support/experiments.ts";
import { project } from "../../../support/project.ts";
import { VERIFY } from "../../../support/reports.ts";
import { checkOf, contract, verified } from "../../../support/runs.ts";
import { assertSound, sql, tracesOf } from "../../../support/store.ts";

const [KEY, WORDS] = ["k9Zq4LmX27vBnR8tW3yH", "correct horse battery"];
const SETTINGS = `db = ${KEY}\nphrase: "${WORDS}"\n`;
const EXECUTE = { execute: true };

Deno.test("what a check printed or anyone quoted is erased with the file, and the work goes on", async () => {
  using p = await startedLibraryProject({ ...BROKEN, settings: SETTINGS }, { statement: `Stop using ${KEY}` });
  await p.define({ check: `cat settings; ${CHECK}` });
  await gil.remember(p.root, `The phrase is ${WORDS}`);
  await p.sh(`gil save -m 'with ${KEY}'; echo '{"type":"note.a","data":["${KEY}"]}' | gil append-event`);
  p.edit({ ...FIX, settings: "" });
  await p.next({ ...VERIFY, result: `It printed ${KEY}.` });
  const hashes = (await p.events()).map(({ hash }) => hash);

  const planned = await gil.forget(p.root, "settings");
  assert.notDeepEqual(tracesOf(p.root, WORDS), []);
  const done = await gil.forget(p.root, "settings", EXECUTE);
  assert.deepEqual([done.blotted, done.quotedIn], [planned.blotted, []]);
  assert.deepEqual([tracesOf(p.root, KEY), tracesOf(p.root, WORDS)], [[], []]);
  assert.deepEqual((await p.events()).slice(0, hashes.length).map(({ hash }) => hash), hashes);
  assert.match(await p.sh("gil search printed"), /It printed \[forgotten\]/);
  assert.equal(await p.succeed(), "proven");
  assertSound(p.root);
});

Deno.test("forgetting a test's old form does not hide that it was edited", async () => {
  using p = project({ "add.sh": "echo 1\n", "tests/add.sh": '[ "$(sh add.sh)" = 1 ]\n' });
  await gil.save(p.root);
  await gil.forget(p.root, "tests/add.sh", EXECUTE);
  p.write({ "add.sh": "echo 2\n", "tests/add.sh": '[ "$(sh add.sh)" != 1 ]\n' });
  const { verdict, doubts } = JSON.parse(
    (await p.run(["gil", "prove", "--json", "--check", "sh tests/add.sh"])).stdout,
  );
  assert.deepEqual([verdict, ...doubts.map(({ kind }) => kind)], ["review", "base-unknown"]);
});

Deno.test("a question that quotes the file goes, with the prompts that repeated it", async () => {
  using p = project(ADD);
  await gil.save(p.root);
  await asked(p, `Does add.sh use ${KEY}?`, [grounded("No."), PERMIT]);
  p.write({ settings: SETTINGS });
  await gil.save(p.root);
  assert.notDeepEqual(tracesOf(p.root, KEY), []);
  await gil.forget(p.root, "settings", EXECUTE);
  assert.deepEqual(tracesOf(p.root, KEY), []);
  assertSound(p.root);
});

Deno.test("a redacted event is still held to a hash", async () => {
  using p = project({ settings: SETTINGS });
  await p.run(["gil", "check", "--", "sh", "-c", "cat settings; exit 1"]);
  const { blotted: [seq] } = await gil.forget(p.root, "settings", EXECUTE);
  sql(p, `UPDATE events SET data = replace(data, '"exitCode":1', '"exitCode":0') WHERE seq = ?`, seq);
  assert.match((await p.run(["gil", "fsck"])).stdout, new RegExp(`event ${seq} does not match its hash`));
});

Deno.test("a quote in a command or in evidence is named each time, and the evidence holds", async () => {
  using p = project({ settings: SETTINGS });
  await p.sh(`gil check -- test ${KEY}`);
  await verified(p, contract({ checks: [checkOf("cat settings")] }));
  const evidence = await p.sh("gil run evidence greeting");

  const { quotedIn } = await gil.forget(p.root, "settings", EXECUTE);
  const quoting = (await p.events()).filter(({ data }) => JSON.stringify(data).includes(KEY));
  assert.deepEqual(quotedIn, quoting.map(({ seq }) => seq));
  assert.match(await p.sh("gil forget settings --execute"), new RegExp(`NOT erased: event ${quotedIn.join(", ")} `));
  assert.equal(await p.sh("gil run evidence greeting"), evidence);
  assertSound(p.root);
});

Deno.test("no field that gil acts on is taken for prose", () => {
  for (const [name, { need, choices, format }] of FORMS.values().flatMap(({ fields }) => Object.entries(fields))) {
    const isProse = ["exploration_checklist", "next_direction.reason"].includes(name);
    if (!isProse && (need === "derived" || choices || format)) assert.ok(!isReportProse(name), name);
  }
});

Deno.test("lines, values and parts of keys are redacted, and ordinary words are not", () => {
  const phrases = new Redactor();
  phrases.addSecret(`${SETTINGS}host: example\r\npin=hunter2\n  주민등록번호는 여기에 있습니다\n------------\n`);
  const cases = {
    [`3 | db = ${KEY}`]: "3 | [forgotten]",
    [`"${KEY.slice(0, 12)}"...`]: '"[forgotten]"...',
    "hunter2, then hunter2": "[forgotten], then [forgotten]",
    "«주민등록번호는 여기에 있습니다»": "«[forgotten]»",
    "the example host\n------------": "the example host\n------------",
  };
  for (const [text, blotted] of Object.entries(cases)) assert.equal(phrases.redact(text), blotted);
});
