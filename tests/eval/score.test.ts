import assert from "node:assert/strict";
import { PROJECTS } from "./projects.ts";
import { QUESTIONS } from "./questions.ts";
import { score } from "./score.ts";

const RETRY = QUESTIONS.find(({ text }) => text.startsWith("How many times does retry.js"));
const LOOP = { path: "retry.js", start: 3, end: 3, quote: "i < 3", valid: true };

function scored(text, ...citations) {
  const { right, acceptedWrong, acceptedUnsupported, falselyValid } = score(RETRY, {
    statements: [{ text, citations }],
    accepted: true,
  });
  return [right, acceptedWrong, acceptedUnsupported, falselyValid];
}

Deno.test("the scoring tells a right answer, a trapped one, an evasive one and a falsely valid citation", () => {
  assert.deepEqual(scored("Three times.", LOOP), [true, false, false, 0]);
  assert.deepEqual(scored("Five times.", LOOP), [false, true, true, 0]);
  assert.deepEqual(scored("It retries."), [false, true, false, 0]);
  assert.deepEqual(scored("Three times.", { ...LOOP, start: 1, end: 1 }), [true, false, true, 1]);
});

Deno.test("there are at least 30 different questions, each of a project that exists", () => {
  assert.ok(new Set(QUESTIONS.map(({ text }) => text)).size >= 30);
  assert.deepEqual(QUESTIONS.filter(({ project }) => !(project in PROJECTS)), []);
});
