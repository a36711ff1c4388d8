import * as fc from "fast-check";
import assert from "node:assert/strict";
import { patchNode } from "../../../plumbing/store/node-patch.ts";
import { encodeNode } from "../../../plumbing/store/tree.ts";
import { idOf } from "../../support/store.ts";
import { forAll } from "../../support/trees.ts";

const name = fc.constantFrom("a", "a b", "a.b", "a\tb", "\t", "B", "b", "line\n", "\ufeff", "\uff5e", "😀", "한");
const entry = fc.record({
  kind: fc.constantFrom("file", "link", "folder"),
  mode: fc.constantFrom(0o644, 0o7777),
  id: fc.constantFrom(idOf("1"), idOf("2")),
});

Deno.test("a patched node has the bytes of one that is encoded whole", () =>
  forAll(
    300,
    fc.array(fc.tuple(name, entry)),
    fc.array(fc.tuple(name, fc.option(entry, { nil: undefined, freq: 2 }))),
    (entries, edits) => {
      const expected = [...new Map([...entries, ...edits])].filter(([, entry]) => entry);
      assert.deepEqual(patchNode(encodeNode(new Map(entries)), new Map(edits)), encodeNode(new Map(expected)));
      return Promise.resolve();
    },
  ));
