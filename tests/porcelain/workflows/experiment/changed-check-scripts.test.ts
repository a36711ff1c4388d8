import assert from "node:assert/strict";
import { renderApprovalPrompt } from "../../../../porcelain/view/proposal.ts";
import { pendingPrompt } from "../../../../porcelain/workflows/experiment/queries/approval-prompt.ts";
import { BROKEN, CHECK, FIX, GUTTED, startedLibraryProject } from "../../../support/experiments.ts";
import { ANALYSIS, HYPOTHESIS } from "../../../support/reports.ts";
import { sample } from "../../../support/sampling.ts";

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
  ["that mends a program which another command judges", "proven", FIX, { check: "sh double.sh 3 | grep -x 6" }],
  ["that mends a program which another check judges", "proven", FIX, {
    check: CHECK,
    measure: "sh double.sh 3",
    target: "= 6",
  }],
];

for (const [name, assurance, edits, terms] of sample(CASES, CASES.length / 2)) {
  Deno.test(`a success ${name} is ${assurance}`, async () => {
    using p = await startedLibraryProject(FILES);
    await p.attempt(edits, terms);
    assert.equal(await p.succeed(), assurance);
  });
}

Deno.test("mending a program that tests nothing, and that the check merely runs, is proven", async () => {
  using p = await startedLibraryProject({ "main.py": "print(1 / 0)" });
  await p.attempt({ "main.py": "print(1 / 1)" }, { check: "python3 main.py" });
  assert.equal(await p.succeed(), "proven");
});

Deno.test("a script that the person has freed may change with no doubt", async () => {
  using p = await startedLibraryProject(FILES, { unprotect: "run.sh" });
  await p.attempt({ ...GROWN, ...FIX }, RUN);
  assert.equal(await p.succeed(), "proven");
});

Deno.test("a change to the script behind a check is a doubt, which the person is shown and accepts for those files alone", async () => {
  using p = await startedLibraryProject(FILES, RUN);
  await p.attempt({ ...EMPTIED, ...GUTTED }, { check: "npm test" });
  assert.match((await p.refuseSuccess()).message, /checks-changed: .*run\.sh/);
  await p.next({ amend: "It was too slow" });
  assert.match(renderApprovalPrompt(pendingPrompt(p.place)), /\| -sh tests\/all\.sh\n {2}\| \+exit 0/);
  await p.next({ approved: "no" });
  await p.refuseSuccess();

  await p.next({ ...ANALYSIS, ...HYPOTHESIS });
  p.edit({ ...BROKEN, ...GROWN });
  await p.approved({ amend: "It says what it does" });
  await p.verify(FIX);
  await p.refuseSuccess();
  await p.approved({ amend: "It says what it does" });
  assert.equal(await p.succeed(), "proven");
});
