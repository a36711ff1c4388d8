import assert from "node:assert/strict";
import { State } from "../../../../plumbing/journal/state.ts";
import { digestOf } from "../../../../plumbing/store/digest.ts";
import * as gil from "../../../../porcelain/mod.ts";
import {
  failuresLike,
  indexFailure,
  STEMMER_VERSION,
  stemsOf,
} from "../../../../porcelain/workflows/experiment/queries/similar-failures.ts";
import { CHECK, FIX, startedLibraryProject, WRONG_FIX } from "../../../support/experiments.ts";
import { ANALYSIS, conclusion, DEFINE, HYPOTHESIS, text, VERIFY } from "../../../support/reports.ts";
import { assertSound, sql } from "../../../support/store.ts";

Deno.test("an agent that repeats a failed edit after a revisit is told where it was tried and why it failed", async () => {
  using p = await startedLibraryProject();
  assert.equal((await p.attempt(WRONG_FIX)).alreadyTried, null);
  await p.next(conclusion("failure", { lesson: "Three is the wrong factor" }));
  await gil.revisit(p.root);

  const again = { ...DEFINE, check: CHECK, hypothesis: "Only slashes are split by the parser" };
  const warning = /worded like what failed before.*:\n {2}step:C2\/S2 \[claim\] Tried: .* Three is the wrong factor/;
  assert.match(await p.sh("gil next", { stdin: text(again) }), warning);
  assert.match(await p.sh("gil context"), warning);

  p.edit(WRONG_FIX);
  const told = /already tried, in step:C2\/S3\.\n {2}\[fact\] FAIL sh tests.*\n {2}\[claim\] A failure: Three is the/;
  assert.match(await p.sh("gil next", { stdin: text(VERIFY) }), told);
  assert.match(await p.sh("gil context"), told);

  const other = await p.next({ ...ANALYSIS, ...HYPOTHESIS, hypothesis: "The factor must be two" });
  assert.deepEqual([other.similarFailures, other.alreadyTried], [[], null]);
  assert.equal((await p.verify(FIX)).alreadyTried, null);
  await p.next({ ...ANALYSIS, ...HYPOTHESIS, interpretation: "It works, but is slow" });
  assert.deepEqual((await p.verify(WRONG_FIX)).alreadyTried.step, "step:C3/S3");
});

const FAILED = [
  "The cache returns stale prices because entries never expire",
  "parseDate rejects two-digit years",
  "파서가 날짜를 슬래시로만 나눈다",
  "缓存返回了过期的价格",
  "The database index on orders is missing",
  "Retries are applied twice by the HTTPClient",
  "파일 경로가 상대 경로다",
];

Deno.test("a hypothesis is like a failed one through endings, word order, letter case and particles", () => {
  const state = new State();
  const failures = [...FAILED, ...Array.from({ length: 500 }, (_, number) => `The cache setting ${number} is wrong`)];
  failures.forEach((hypothesis, number) => indexFailure(state, number, hypothesis));
  const like = (hypothesis) => failuresLike(state, hypothesis, (number) => failures[number]);

  assert.deepEqual(like("Cached price entries are STALE, never expiring"), [0]);
  assert.deepEqual(like("Years of two digits are rejected when we parse a date"), [1]);
  assert.deepEqual(like("날짜는 파서에서 슬래시만으로 나뉜다".normalize("NFD")), [2]);
  assert.deepEqual(like("缓存返回过期的价格"), [3]);
  assert.deepEqual(like("The http client applies each retry twice"), [5]);
  assert.deepEqual(like("상대 경로를 파일에 준다"), [6]);
  for (
    const other of ["Prices are rounded twice in the invoice", "The database is locked by the importer", "It is", "?"]
  ) {
    assert.deepEqual(like(other), []);
  }
});

Deno.test("the stemmer's version changes with its stems", () => {
  const stems = FAILED.map((hypothesis) => [...stemsOf(hypothesis)]);
  assert.deepEqual([STEMMER_VERSION, digestOf(stems)], [
    1,
    "6956209c08cb025ee1c6a6127a520aa4664887172da5d02c9a7042feca5c39d5",
  ], "Raise STEMMER_VERSION, and note both here.");
});

Deno.test("the index of failures is only a cache: lost or outdated, it changes no answer and is no damage", async () => {
  using p = await startedLibraryProject();
  await p.attempt(WRONG_FIX);
  await p.next(conclusion("failure"));
  await gil.revisit(p.root);
  const { similarFailures } = await p.next({ ...DEFINE, check: CHECK });
  assert.deepEqual(similarFailures.map(({ step }) => step), ["step:C2/S2"]);

  const IN_INDEX = "stream = 'index/experiment'";
  const rows = () => sql(p, `SELECT key, value FROM state WHERE ${IN_INDEX} ORDER BY key`);
  const whole = rows();
  assert.ok(whole.some(({ key }) => key === "stem/slash"));

  await p.sh("gil fsck --repair");
  assert.deepEqual(rows(), []);
  assert.deepEqual((await gil.status(p.root)).similarFailures, similarFailures);

  sql(p, `INSERT INTO state VALUES ('index/experiment', 'header', '{"stemmer":0,"failures":1}')`);
  sql(p, "INSERT INTO state VALUES ('index/experiment', 'stem/outdated', '[1]')");
  assert.deepEqual((await gil.status(p.root)).similarFailures, similarFailures);
  assertSound(p.root);
  await p.verify(FIX);
  assert.deepEqual(rows(), whole);
});
