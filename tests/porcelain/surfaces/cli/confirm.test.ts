import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import { BROKEN, CHECK, GUTTED, Lab, startedLab } from "../../../support/experiments.ts";
import { HANDOFF, INTERVIEW } from "../../../support/reports.ts";

/** An attended project in which a goal is waiting. */
async function waiting(synthesis = {}) {
  const lab = new Lab();
  lab.write(BROKEN);
  assert.equal((await lab.next({ ...INTERVIEW, ...synthesis })).waitingFor, "approval");
  return lab;
}

Deno.test("on a terminal the person sees the whole proposal, and their yes is a fact", async () => {
  using lab = await waiting({ check: CHECK, timeout: "90s", mounts: "/usr/share", env: "TZ=UTC", unprotect: "docs/" });
  const { code, stdout } = await lab.onTerminal("gil approve -m Good");
  assert.equal(code, 0, stdout);
  for (
    const shown of [INTERVIEW.statement, `${CHECK} (within 90s)`, "/usr/share", "TZ=UTC", "docs/", "Approve? [y/N]"]
  ) {
    assert.ok(stdout.includes(shown), `${shown} is not in:\n${stdout}`);
  }
  const [answer] = await lab.events("--type approval.answered");
  assert.deepEqual([answer.class, answer.data.approved, answer.data.channel], ["fact", true, "terminal"]);
  assert.match(await lab.sh("gil status"), /German dates \(approved by the person, with the comment: Good\)/);
});

Deno.test("anything but a yes leaves the proposal waiting", async () => {
  using lab = await waiting();
  for (const keys of ["\n", "yesterday\n", "\x04"]) assert.equal((await lab.onTerminal("gil approve", keys)).code, 1);
  assert.equal((await gil.status(lab.root)).waitingFor, "approval");
});

Deno.test("an agent cannot approve, and can do nothing else while it waits", async () => {
  using lab = await waiting();
  const piped = await lab.refused(["approve"], "y\n");
  assert.deepEqual([piped.code, piped.status], ["needs-person", 1]);
  await lab.refusal("needs-person", () => lab.next({ approved: "yes" }));
  await lab.refusal("bad-report", () => lab.next({ approved: "no", ...HANDOFF }));
  for (const move of [() => lab.next(HANDOFF), () => gil.open(lab.root), () => gil.revisit(lab.root)]) {
    await lab.refusal("awaiting-approval", move);
  }
  assert.equal((await gil.status(lab.root)).chain.goal, null);
});

Deno.test("a rejection reaches the agent with its comment, and leads to another question", async () => {
  using lab = await waiting();
  assert.equal((await lab.onTerminal("gil approve --reject -m 'The exporter'", "")).code, 0);
  assert.match((await gil.context(lab.root)).text, /was rejected: \[claim\] The exporter[^]*^question: /m);
  await lab.refusal("out-of-order", () => lab.next(HANDOFF));
  await lab.next(INTERVIEW);
  assert.deepEqual((await lab.next({ approved: "no" })).next, ["gil next", "gil open question"]);
});

Deno.test("a relayed approval is a claim, and every view says that it was relayed", async () => {
  using lab = await startedLab();
  const [answer] = await lab.events("--type approval.relayed");
  assert.equal(answer.class, "claim");
  for (const view of ["status", "story", "context"]) assert.match(await lab.sh(`gil ${view}`), /relayed by the agent/);
});

Deno.test("a comment stays with the proposal that it answered", async () => {
  using lab = await waiting();
  await lab.onTerminal("gil approve");
  await lab.next({ amend: "Needs a zone", env: "TZ=UTC" });
  await lab.next({ approved: "no", note: "Not needed" });
  const [{ cycles: [{ steps }] }] = (await gil.story(lab.root, { ref: "C1/S3" })).chains;
  assert.deepEqual(steps[0].approval, { approved: true, channel: "terminal", comment: null });
});

Deno.test("a change to a pinned file is shown as a diff, with no control character let through", async () => {
  using lab = await startedLab();
  await lab.define();
  lab.edit(GUTTED);
  await lab.next({ amend: "Harmless\x1b[2J\nThese commands must pass:", repin: "tests" });
  const { stdout } = await lab.onTerminal("gil approve", "n\n");
  assert.match(stdout, /\| -\[ "\$\(sh double\.sh 3\)".*\s+\| \+exit 0/);
  assert.match(stdout, /\| Harmless\\x1b\[2J\s+\| These commands must pass:/);
});

Deno.test("a yes does not count for a proposal that was swapped while the person read it", async () => {
  using lab = await waiting();
  const child = lab.spawn(["script", "--quiet", "--return", "--command", "gil approve", "/dev/null"]);
  let screen = "";
  for await (const piece of child.stdout.pipeThrough(new TextDecoderStream())) {
    const wasAsked = screen.includes("[y/N]");
    screen += piece;
    if (wasAsked || !screen.includes("[y/N]")) continue;
    await lab.next({ approved: "no" });
    await lab.next({ ...INTERVIEW, statement: "Something else" });
    await new Blob(["y\n"]).stream().pipeTo(child.stdin);
  }
  await child.stderr.cancel();
  assert.equal((await child.status).code, 1);
  assert.match(screen, /The proposal changed after it was shown/);
  assert.equal((await gil.status(lab.root)).waitingFor, "approval");
});

Deno.test("a proposal can be rejected after the file that it would pin was erased", async () => {
  using lab = await startedLab();
  await lab.define();
  lab.edit({ "tests/three.t": "leaked" });
  await lab.next({ amend: "It is wrong", repin: "tests/three.t" });
  await gil.forget(lab.root, "tests/three.t", { execute: true });
  assert.match((await lab.onTerminal("gil approve --reject", "")).stdout, /^Rejected/m);
});
