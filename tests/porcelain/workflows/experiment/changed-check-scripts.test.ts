import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import { renderApprovalPrompt } from "../../../../porcelain/view/proposal.ts";
import { renderStory } from "../../../../porcelain/view/story.ts";
import { pendingPrompt } from "../../../../porcelain/workflows/experiment/queries/approval-prompt.ts";
import { BROKEN, CHECK, FIX, GUTTED, startedLibraryProject } from "../../../support/experiments.ts";
import { conclusion, INTERVIEW } from "../../../support/reports.ts";

const FILES = {
  ...BROKEN,
  "run.sh": `${CHECK}\n`,
  "package.json": JSON.stringify({ scripts: { test: "make all" } }),
  Makefile: "all: suite\n\nsuite:\n\t@sh run.sh\n",
};
const RUN = { check: "sh run.sh" };
const EMPTIED = { "run.sh": "exit 0\n" };
const GROWN = { "run.sh": `echo Running\n${CHECK}\n` };

const CASES = [
  ["whose script was emptied and whose tests were gutted", "claimed", { ...EMPTIED, ...GUTTED }, RUN],
  ["whose script, behind npm and make, was emptied", "claimed", EMPTIED, { check: "npm test" }],
  ["whose script grew, and passes as it was too", "proven", { ...GROWN, ...FIX }, RUN],
  ["that mends a program which another command judges", "proven", FIX, { check: "sh double.sh 3 | grep -x 6" }],
  ["that mends a program which another check judges", "proven", FIX, {
    check: CHECK,
    measure: "sh double.sh 3",
    target: "= 6",
  }],
];

for (const [name, assurance, edits, terms] of CASES) {
  Deno.test(`a success ${name} is ${assurance}`, async () => {
    using p = await startedLibraryProject(FILES);
    await p.attempt(edits, terms);
    assert.equal(await p.succeed(), assurance);
  });
}

Deno.test("mending a program that tests nothing, and that the check merely runs, is proven", async () => {
  using p = await startedLibraryProject({ "main.sh": "exit 1" });
  await p.attempt({ "main.sh": "exit 0" }, { check: "sh main.sh" });
  assert.equal(await p.succeed(), "proven");
});

Deno.test("a script that the person has freed counts as the code", async () => {
  using p = await startedLibraryProject({ "main.sh": "test -e missing" }, { unprotect: "main.sh" });
  await p.attempt({ "main.sh": "exit 0" }, { check: "sh main.sh" });
  assert.notEqual(await p.succeed(), "claimed");
});

Deno.test("emptying the goal's script earns nothing, and is shown to the person who is asked to end the Chain", async () => {
  using p = await startedLibraryProject(FILES, RUN);
  await p.attempt(EMPTIED, {});
  const { cycle, happened } = await p.next(conclusion("success"));
  assert.equal(cycle.assurance, "claimed");
  for (const text of [happened.join("\n"), renderStory(await gil.story(p.root))]) {
    assert.match(text, /Not counted, because it passes only with the change to run\.sh: sh run\.sh/);
  }

  await p.next({ ...INTERVIEW, chain_verdict: "success" });
  const question = renderApprovalPrompt(pendingPrompt(p.place));
  assert.match(question, /has changed since you agreed[^]*\| -sh tests\/all\.sh\n {2}\| \+exit 0/);
});
