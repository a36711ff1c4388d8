import assert from "node:assert/strict";
import { GUTTED, startedLibraryProject } from "../../../support/experiments.ts";
import { connect, GENERATIONS } from "../../../support/mcp.ts";
import { committedShop, RIGHT, SHOPS } from "../../../support/proofs.ts";

Deno.test("the prove tool gives the command's verdict, sends progress, and can be cancelled", async () => {
  using p = await committedShop(SHOPS.node);
  await using mcp = await connect(p);
  assert.match(await mcp.refused("prove"), /HEAD~/);

  p.write(SHOPS.node.source(RIGHT));
  const proven = await mcp.call("prove");
  assert.match(proven, /^PROVEN {2}against HEAD \(1 file changed\)\n {2}fixed .*two[^]*3 tests pass, none broke/);
  assert.equal(proven, await p.sh("gil prove"));

  p.write(SHOPS.node.source(RIGHT, "n * 3"));
  assert.match(await mcp.call("prove", { base: "main" }), /^BROKEN {2}against main[^]*broke .*tax\n[^]*shop\.tax\(3\)/);

  const proofs = await p.events("--type proof.made");
  const cancellation = new AbortController();
  const onprogress = ({ message }) => message.includes("sleep 600") && cancellation.abort();
  const slow = { checks: ["node shop.js && sleep 600"] };
  await assert.rejects(mcp.call("prove", slow, { signal: cancellation.signal, onprogress }));
  await p.sh(`timeout 60 sh -c 'until gil read-events --stream sandbox | grep -q cancelled; do sleep 0.1; done'`);
  assert.match(await mcp.call("help"), /\S/);
  assert.deepEqual(await p.events("--type proof.made"), proofs);
});

for (const generation of Object.keys(GENERATIONS)) {
  Deno.test(`a form shows an amendment's doubts with their diff, and a yes accepts them (${generation})`, async () => {
    using p = await startedLibraryProject();
    await p.attempt(GUTTED);
    const shown = [];
    function person({ message }) {
      shown.push(message);
      return { action: "accept", content: { decision: "Approve" } };
    }
    await using mcp = await connect(p, { generation, person });
    await mcp.next({ amend: "The test was wrong" });

    assert.equal(shown.length, 1);
    assert.match(shown[0], /The test was wrong[^]*tests-changed: .*tests\/three\.t[^]*\| \+exit 0/);
    assert.deepEqual((await p.events("--type doubts.accepted")).map(({ data }) => data.channel), ["elicitation"]);
  });
}
