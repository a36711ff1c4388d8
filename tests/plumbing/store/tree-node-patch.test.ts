import * as fc from "fast-check";
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { patchNode, unsharedEntries } from "../../../plumbing/store/tree-node-patch.ts";
import { encodeNode, LazyNode } from "../../../plumbing/store/tree-node.ts";
import { forAll } from "../../support/sampling.ts";
import { idOf } from "../../support/store.ts";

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

const MANY = Array.from({ length: 60 }, (_, n) => [`a${n}`, { kind: "file", mode: 0o644, id: idOf("3") }]);
const node = fc.array(fc.tuple(name, entry)).map((entries) => new Map(entries.map(plain)));

Deno.test("two nodes without their shared entries hold just what differs", () =>
  forAll(300, node, node, (few, edits) => {
    const a = new Map([...few, ...MANY]);
    const b = new Map([...a].slice(1).concat([...edits].slice(0, 2)));
    const onlyIn = (mine, theirs) =>
      new Map([...mine].filter(([name, entry]) => !isDeepStrictEqual(entry, theirs.get(name))));
    assert.deepEqual(unsharedEntries(encodeNode(a), encodeNode(b)), [onlyIn(a, b), onlyIn(b, a)]);
    return Promise.resolve();
  }));

Deno.test("a search in a large node finds what decoding it does", () =>
  forAll(50, node, name, (few, wanted) => {
    const entries = new Map([...MANY, ...few]);
    assert.deepEqual(new LazyNode(encodeNode(entries)).get(wanted), entries.get(wanted));
    return Promise.resolve();
  }));

function plain([name, entry]) {
  return [name, { ...entry }];
}
