import assert from "node:assert/strict";
import { State } from "../../../../plumbing/journal/state.ts";
import * as gil from "../../../../porcelain/mod.ts";
import { failuresLike, indexFailure } from "../../../../porcelain/workflows/experiment/state/likeness.ts";
import { CHECK, FIX, startedLibraryProject, WRONG_FIX } from "../../../support/experiments.ts";
import { ANALYSIS, conclusion, DEFINE, HYPOTHESIS, text, VERIFY } from "../../../support/reports.ts";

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
