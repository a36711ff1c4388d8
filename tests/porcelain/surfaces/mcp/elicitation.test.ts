import assert from "node:assert/strict";
import * as gil from "../../../../porcelain/mod.ts";
import { Lab } from "../../../support/experiments.ts";
import { connect, GENERATIONS } from "../../../support/mcp.ts";
import { INTERVIEW, text } from "../../../support/reports.ts";

const accept = (content) => ({ action: "accept", content });

for (const generation of Object.keys(GENERATIONS)) {
  Deno.test(`in the ${generation} protocol only a choice is an answer, and only for what was shown`, async () => {
    using lab = new Lab();
    let person;
    await using mcp = await connect(lab, { generation, person: (form) => person(form) });
    await lab.next(INTERVIEW);
    const before = lab.journal();

    const firstChoice = ({ requestedSchema }) => accept({ decision: requestedSchema.properties.decision.enum[0] });
    const declinedYes = () => ({ action: "decline", content: { decision: "Approve" } });
    for (person of [() => ({ action: "cancel" }), () => accept({}), firstChoice, declinedYes]) {
      assert.match(await mcp.call("next"), /still waiting/);
    }
    assert.deepEqual(lab.journal(), before);

    person = async () => {
      await lab.next({ approved: "no" });
      await lab.next({ ...INTERVIEW, statement: "Delete everything" });
      return accept({ decision: "Approve" });
    };
    assert.match(await mcp.refused("next"), /The proposal changed after it was shown/);

    person = () => accept({ decision: "Reject", comment: "Not that" });
    assert.match(await mcp.call("next"), /^Rejected[^]*came with: \[claim\] Not that/);
    assert.match(await mcp.call("context"), /was rejected: \[claim\] Not that/);
    assert.equal((await gil.status(lab.root)).chain.goal, null);
  });
}

Deno.test("a call cannot bring an answer that gil did not ask for, or use one twice", async () => {
  using lab = new Lab();
  await using mcp = await connect(lab, { capabilities: { elicitation: {} }, inputRequired: { autoFulfill: false } });
  const send = (params) =>
    mcp.client.callTool({ name: "next", arguments: {}, ...params }, { allowInputRequired: true });
  const answering = (decision, requestState) =>
    send({ requestState, inputResponses: { approval: accept({ decision }) } });
  const isWaiting = async () => (await gil.status(lab.root)).waitingFor === "approval";

  await send({ arguments: { report: text(INTERVIEW) } });
  assert.equal((await answering("Approve", "guessed")).isError, true);
  const { requestState } = await answering("Approve", undefined);
  assert.ok(await isWaiting());

  await answering("Decide later", requestState);
  await answering("Approve", requestState);
  assert.ok(await isWaiting());

  const [first] = [await send(), await send()];
  const inputResponses = { approval: accept({ decision: "Approve" }) };
  assert.equal((await send({ name: "context", requestState: first.requestState, inputResponses })).isError, true);
  assert.ok(await isWaiting());
  await answering("Approve", first.requestState);
  assert.ok(!await isWaiting());
});

Deno.test("a form that fails, or is too long to show, leaves the move made and the agent told", async () => {
  using lab = new Lab();
  let shown = 0;
  function person() {
    shown++;
    throw new Error("The dialog could not be shown");
  }
  await using mcp = await connect(lab, { generation: "older", person });
  assert.match(await mcp.next(INTERVIEW), /Closed step:C1\/S3[^]*still waiting/);
  await lab.next({ approved: "no" });
  assert.match(await mcp.next({ ...INTERVIEW, statement: "long ".repeat(30_000) }), /Next: A proposal is waiting/);
  assert.equal(shown, 1);
});
