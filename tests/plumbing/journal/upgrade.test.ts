import assert from "node:assert/strict";
import { append } from "../../../plumbing/journal/append.ts";
import { inspect } from "../../../plumbing/journal/projection.ts";
import { ensureStore } from "../../../plumbing/store/store.ts";
import { project } from "../../support/project.ts";
import { storeAt } from "../../support/store.ts";

Deno.test("after an upgrade a stream is replayed by one read, which waits for no writer", () => {
  using p = project();
  using store = ensureStore({ folder: p.root, source: "library" });
  using other = storeAt(p.root);
  let reduced = 0;
  const streamAt = (version) => ({
    name: "counter",
    version,
    classes: { counted: "fact" },
    reduce(state) {
      reduced++;
      state.set("sum", (state.get("sum") ?? 0) + version);
    },
  });
  append(store, streamAt(1), [{ type: "counted" }, { type: "counted" }]);
  function read(version) {
    reduced = 0;
    return [inspect(store, streamAt(version), (state) => state.get("sum")), reduced];
  }

  other.db.write(() => assert.deepEqual(read(10), [20, 2]));
  assert.deepEqual([read(10), read(10)], [[20, 2], [20, 0]]);
  // An older program that is still running must not take the cache back.
  assert.deepEqual([read(1), read(10)], [[2, 2], [20, 0]]);
});
