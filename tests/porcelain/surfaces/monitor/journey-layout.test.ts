import assert from "node:assert/strict";
import * as fc from "fast-check";
import { layOut } from "../../../../porcelain/surfaces/monitor/page/journey-layout.ts";
import { seededRuns } from "../../../support/sampling.ts";

/** Each number is how many ancestors further back than the parent a failure goes, or null for a success. */
function cyclesOf(endings) {
  const cycles = [{ number: 1, chain: 1, parent: null, revisitFrom: null }];
  for (const back of endings) {
    const last = cycles.at(-1);
    const isRevisit = back !== null && last.parent !== null;
    let parent = isRevisit ? last.parent : last.number;
    for (let step = 0; isRevisit && step < back; step++) parent = cycles[parent - 1].parent ?? parent;
    cycles.push({ number: last.number + 1, chain: 1, parent, revisitFrom: isRevisit ? last.number : null });
  }
  return cycles;
}

Deno.test("in any journey the nodes stay apart, no edge runs through one, and the top lane is the lineage", () => {
  const endings = fc.array(fc.option(fc.nat(3), { freq: 2 }), { maxLength: 500, size: "max" });
  const property = fc.property(endings.map(cyclesOf), (cycles) => {
    const { nodes, parentEdges, revisitEdges, width, captionTop } = layOut(cycles, null);
    assert.ok(nodes.every(({ x, y }, index) => x - (nodes[index - 1]?.x ?? -40) >= 40 && x < width && y < captionTop));
    for (const { number, parent } of cycles.slice(1)) {
      assert.ok(nodes.slice(parent, number - 1).every(({ y }) => y > nodes[parent - 1].y));
    }

    const lineage = [];
    for (let cycle = cycles.at(-1); cycle; cycle = cycles[cycle.parent - 1]) lineage.unshift(cycle);
    assert.deepEqual(nodes.filter(({ y }) => y === nodes[0].y).map(({ cycle }) => cycle), lineage);
    const counts = [parentEdges, revisitEdges].map((path) => path.split("M").length - 1);
    assert.deepEqual(counts, [cycles.length - 1, cycles.filter(({ revisitFrom }) => revisitFrom).length]);
  });
  return fc.assert(property, seededRuns(40));
});
