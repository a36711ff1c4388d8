import assert from "node:assert/strict";
import * as fc from "fast-check";
import { checkCitation } from "../../../../porcelain/workflows/ask/citations.ts";
import { numbered } from "../../../../porcelain/workflows/ask/tool-results.ts";
import { seededRuns } from "../../../support/sampling.ts";

function kept(lines, first = 1) {
  return { record: 7, source: { kind: "file", path: "a.js" }, lines: numbered(lines, first) };
}

Deno.test("a citation must match retained lines, and only its spacing may differ", () => {
  const retained = [kept(["if (a) {", "\treturn  1;", "}"]), kept(["last()"], 9)];
  for (
    const [start, end, quote, expected, path = "a.js"] of [
      [1, 2, "{ return 1;", "{\n\treturn  1;"],
      [2, 2, "2| return 1;", "return  1;", "./a.js"],
      [2, 2, "RETURN 1", /not in those lines$/],
      [2, 2, "return .", /not in those lines$/],
      [2, 2, " ", /not in those lines$/],
      [1, 1, "last()", /not in those lines; the quote is at line 9/],
      [3, 9, "} last()", /no such lines/],
      [2, 1, "if", /no such lines/],
      [0, 1, "if", /no such lines/],
      [1, 2 ** 52, "if", /no such lines/],
      [1, 1, "if", /no text of that file/, "b.js"],
    ]
  ) {
    const checked = checkCitation(retained, { path, start, end, quote });
    if (typeof expected === "string") assert.deepEqual([checked.valid, checked.quote], [true, expected]);
    else assert.ok(!checked.valid && checked.class === "claim" && expected.test(checked.problem), quote);
  }
  assert.equal(checkCitation(retained, { event: 8, quote: "if" }).valid, false);
});

Deno.test("a quote cannot join a piece of a long line to the next line", () => {
  const retained = [{
    ...kept([]),
    lines: [{ number: 1, text: "the start", isPiece: true }, { number: 2, text: "next" }],
  }];
  const isValid = (quote) => checkCitation(retained, { path: "a.js", start: 1, end: 2, quote }).valid;
  assert.deepEqual(["the start", "start next", "start\0 next"].map(isValid), [true, false, false]);
});

Deno.test("a valid quote is always a piece of the cited lines", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab .*|1\t"), maxLength: 4 });
  const line = fc.integer({ min: -1, max: 5 });
  let valid = 0;
  const holds = (lines, start, end, quote) => {
    const checked = checkCitation([kept(lines)], { path: "a.js", start, end, quote });
    if (!checked.valid) return true;
    valid++;
    return start >= 1 && end <= lines.length && lines.slice(start - 1, end).join("\n").includes(checked.quote);
  };
  await fc.assert(
    fc.property(fc.array(text, { minLength: 3, maxLength: 4 }), line, line, text, holds),
    seededRuns(3000),
  );
  assert.ok(valid > 10);
});
