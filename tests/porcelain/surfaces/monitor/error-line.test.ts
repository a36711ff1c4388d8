import assert from "node:assert/strict";
import { errorLineOf } from "../../../../porcelain/surfaces/monitor/words/error-line.ts";

const RESULT = "3 did not give 6";

Deno.test("a failing check is quoted by its result, and never by a warning", () => {
  const warnings = [
    "(node:7) ExperimentalWarning: It may fail\n(Use `node --trace-warnings ...` to show where)",
    "a.py:3: DeprecationWarning: An error in future\n  import imp",
    'perl: warning: Setting locale failed.\n\tLANG = "ko"\n    are supported and installed on your system.',
    "npm warn config production\nnpm notice New version",
    "[WARN] No cache",
  ];
  for (const warning of warnings) {
    assert.equal(errorLineOf(`Testing\n${RESULT}\n${warning}`), RESULT);
    assert.equal(errorLineOf(`${warning}\n${RESULT}`), RESULT);
    assert.equal(errorLineOf(warning), undefined);
  }
});

Deno.test("a complaint comes before whatever was printed last", () => {
  for (
    const [before, complaint] of [
      ["1 test failed", "AssertionError: 5 is not 6"],
      ["lint: 0 failed", "a.c:3: error: no member x"],
      ["Testing", "Expected 6, got 5"],
      ["Testing", "합계 검사 실패"],
    ]
  ) assert.equal(errorLineOf(`${before}\n${complaint}\nCleaning up`), complaint);
});
