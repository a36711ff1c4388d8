import assert from "node:assert/strict";
import { append } from "../../../plumbing/journal/append.ts";
import { inspect } from "../../../plumbing/journal/projection.ts";
import { readEvents } from "../../../plumbing/journal/read.ts";
import { ensureStore } from "../../../plumbing/store/store.ts";
import { project } from "../../support/project.ts";
import { idOf } from "../../support/store.ts";

let reductions = 0;

const SUMS = {
  name: "sums",
  version: 1,
  classes: { added: "fact" },
  reduce(state, { data }) {
    reductions++;
    if (data < 0) throw new Error("Negative");
    state.set("sum", (state.get("sum") ?? 0) + data);
  },
};

const added = (...numbers) => numbers.map((data) => ({ type: "added", data }));
const sumIn = (store) => inspect(store, SUMS, (state) => state.get("sum"));
const storeIn = (p) => ensureStore({ folder: p.root, source: "library" });

Deno.test("an event's hash is the SHA-256 of its canonical JSON, which names the event before it", () => {
  using p = project();
  using store = storeIn(p);
  const [first, second] = append(store, SUMS, added(1, 2));
  const text = `{"at":"${second.at}","class":"fact","data":2,"objects":[],"prev":"${first.hash}","seq":2,` +
    `"source":"library","stream":"sums","type":"added"}`;
  assert.deepEqual([first.prev, second.hash], [null, idOf(text)]);
});

Deno.test("a batch that fails, or expected another head, leaves no event and no state", () => {
  using p = project();
  using store = storeIn(p);
  append(store, SUMS, added(1), 0);
  assert.throws(() => append(store, SUMS, added(2, -1)), /Negative/);
  assert.throws(() => append(store, SUMS, added(2), 0), { code: "head-moved" });
  assert.deepEqual([sumIn(store), [...readEvents(store)].length], [1, 1]);
});

Deno.test("a long journal is read in order, and is not replayed to look at or add to", () => {
  using p = project();
  using store = storeIn(p);
  const numbers = Array.from({ length: 512 }, (_, index) => index);
  append(store, SUMS, added(...numbers));
  assert.deepEqual([...readEvents(store)].map(({ data }) => data), numbers);

  reductions = 0;
  append(store, SUMS, added(1));
  assert.deepEqual([sumIn(store), reductions], [511 * 256 + 1, 1]);
});
