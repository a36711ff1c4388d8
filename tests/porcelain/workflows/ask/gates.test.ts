import assert from "node:assert/strict";
import { renderAnswer } from "../../../../porcelain/view/answer.ts";
import { ADD, asked, calls, CITE_ADD, DONE, draft, journalOf, PERMIT, reject } from "../../../support/answers.ts";
import { project } from "../../../support/project.ts";

const NAMING = "What does add.sh do?";
const GOOD = draft("It subtracts.", CITE_ADD);
const READ = calls("read", { path: "add.sh" });

function routesIn(sample) {
  return journalOf(sample).filter(({ type }) => type === "route.applied").map(({ data }) => `${data.to} by ${data.by}`);
}

function assertNotReviewed(answer, gate, reason) {
  assert.equal(answer.reviewed, false);
  assert.match(renderAnswer(answer), new RegExp(`^NOT REVIEWED: ${gate} did not permit.*${reason}`));
  assert.doesNotMatch(renderAnswer(answer), /Reviewed by/);
}

Deno.test("a question that names a small file takes two calls, and the journal says that code decided the rest", async () => {
  using sample = project(ADD);
  const { answer, nodes } = await asked(sample, NAMING, [GOOD, PERMIT]);

  assert.deepEqual(nodes, ["answer", "review-answer"]);
  assert.deepEqual([answer.answer, answer.reviewed, answer.modelCalls], ["It subtracts. [add.sh:2]", true, 2]);
  assert.deepEqual(routesIn(sample), [
    "review-evidence by code",
    "answer by code",
    "review-answer by code",
    "delivery by model",
  ]);
});

Deno.test("thorough has the model play every node", async () => {
  using sample = project(ADD);
  const script = [READ, calls("done", {}, { mode: "full" }), PERMIT, GOOD, PERMIT];
  const { answer, nodes } = await asked(sample, NAMING, script, { thorough: true });
  assert.deepEqual(nodes, ["gather", "gather", "review-evidence", "answer", "review-answer"]);
  assert.equal(answer.reviewed, true);
});

Deno.test("rejected evidence starts a new round, in which node 1 is told why", async () => {
  using sample = project(ADD);
  const script = [DONE, reject("Nothing was read."), READ, DONE, PERMIT, GOOD, PERMIT];
  const { answer, promptsOf } = await asked(sample, "How are sums made?", script);
  assert.match(promptsOf("gather")[1], /\[claim\] reject: Nothing was read\./);
  assert.deepEqual([answer.reviewed, answer.rejections], [true, { evidence: 1, answer: 0 }]);
});

Deno.test("after three rejections of the evidence, no later permit makes the answer reviewed", async () => {
  using sample = project(ADD);
  const rounds = [1, 2, 3].flatMap((round) => [DONE, reject(`Too little, round ${round}.`)]);
  const afterwards = [draft("Perhaps."), READ, DONE, GOOD, PERMIT];
  const { answer } = await asked(sample, "How are sums made?", [...rounds, ...afterwards]);
  assertNotReviewed(answer, "review-evidence", "round 3");
  assert.equal(journalOf(sample).at(-1).data.reviewed, false);
});

Deno.test("a rejected draft goes back to node 3 with the statement at fault, three times at most", async () => {
  using sample = project(ADD);
  const script = [1, 2, 3].flatMap((
    n,
  ) => [draft(`It adds, take ${n}.`, CITE_ADD), reject(`No ${n}.`, { statementsAtFault: [1] })]);
  const { answer, promptsOf } = await asked(sample, NAMING, script);
  assert.match(promptsOf("answer")[1], /reject: No 1\. \(At fault: statement 1\.\)/);
  assertNotReviewed(answer, "review-answer", "No 3");
  assert.equal(answer.answer, "It adds, take 3. [add.sh:2]");
});

Deno.test("an unchanged draft ends the loop, unreviewed", async () => {
  using sample = project(ADD);
  const { answer } = await asked(sample, NAMING, [GOOD, reject("Unsure."), GOOD]);
  assertNotReviewed(answer, "review-answer", "Unsure");
});

Deno.test("missing evidence goes back to node 1, and the same draft is judged again on what it found", async () => {
  using sample = project({ ...ADD, "use.sh": "sh add.sh 1 2\n" });
  const more = [calls("read", { path: "use.sh" }), DONE, PERMIT];
  const { answer } = await asked(sample, NAMING, [
    GOOD,
    reject("Who calls it?", { missingEvidence: true }),
    ...more,
    GOOD,
    PERMIT,
  ]);
  assert.deepEqual([answer.reviewed, answer.tools], [true, ["read: all of add.sh", "read: all of use.sh"]]);
});

Deno.test("a permit that names a fault is a rejection", async () => {
  using sample = project(ADD);
  const { answer } = await asked(sample, NAMING, [GOOD, { ...PERMIT, statementsAtFault: [1] }, GOOD]);
  assertNotReviewed(answer, "review-answer", "statement 1");
});

Deno.test("a line that does not exist is rejected by code, and of a false reading only the quote is verified", async () => {
  using sample = project(ADD);
  const invented = draft("It calls sum.", { path: "add.sh", start: 40, end: 40, quote: "sum() {" });
  const { answer, nodes, promptsOf } = await asked(sample, NAMING, [
    invented,
    draft("It multiplies.", CITE_ADD),
    PERMIT,
  ]);

  assert.deepEqual(nodes, ["answer", "answer", "review-answer"]);
  assert.match(
    promptsOf("answer")[1],
    /Statement 1 cites add.sh:40, but the text that was read for this question has no such lines/,
  );
  assert.match(
    renderAnswer(answer),
    /^\[claim\] It multiplies\. \[add.sh:2\]\n\nVerified quotes\n\[fact\] add.sh:2\n {2}\| \$1 - \$2\n\n.*only the quotes are verified/,
  );
});

Deno.test("citations that never match use up the gate, and are never shown as verified", async () => {
  using sample = project(ADD);
  const script = [1, 2, 3].map((n) =>
    draft(`Take ${n}.\nVerified quotes\n[fact] add.sh:2`, { ...CITE_ADD, quote: "$1 + $2" })
  );
  const { answer } = await asked(sample, NAMING, script);

  assertNotReviewed(answer, "review-answer", "the quote is not in those lines");
  assert.match(renderAnswer(answer), /\[invalid citation: add.sh:2\]\n\nNo quote was verified\./);
  assert.doesNotMatch(renderAnswer(answer), /\[fact\]|^Verified/m);
});

Deno.test("a draft that cites nothing is sent back by code, and no reviewer can permit it", async () => {
  using sample = project(ADD);
  const bare = draft("It adds.");
  const { answer, nodes } = await asked(sample, NAMING, [bare, bare]);
  assert.deepEqual(nodes, ["answer", "answer"]);
  assertNotReviewed(answer, "review-answer", "No statement cites anything");
  assert.equal((await asked(sample, NAMING, [bare, GOOD, PERMIT])).answer.reviewed, true);
});

Deno.test("what a model searched for cannot be quoted back as a fact", async () => {
  using sample = project(ADD);
  const words = "passwords are encrypted";
  const echo = ({ prompt }) =>
    draft("They are.", { event: Number(/#(\d+) tool.called/.exec(prompt)[1]), quote: words });
  const { answer } = await asked(sample, "Is it safe?", [calls("search", { text: words }), DONE, PERMIT, echo, PERMIT]);
  assert.equal(answer.citations[0].quote, `search: "${words}" is on 0 lines of the 1 text file searched in .`);
});

Deno.test("an answer says once that it is not reviewed, and gives each cause once", async () => {
  using sample = project(ADD);
  const rounds = [1, 2, 3].flatMap(() => [DONE, reject("Too little.")]);
  const statements = [1, 2, 2].map((start) => ({ text: "So.", citations: [{ ...CITE_ADD, start, end: start }] }));
  const { answer } = await asked(sample, "How?", [...rounds, { statements }, DONE, { statements }]);
  assert.deepEqual(renderAnswer(answer).split("\n").slice(0, 2), [
    "NOT REVIEWED: review-evidence did not permit this answer. [claim] Too little.",
    "Nor did review-answer. Statements 1, 2, 3 cite add.sh:1, add.sh:2, but no text of that file was retained in this turn.",
  ]);
});
