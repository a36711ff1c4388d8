import assert from "node:assert/strict";
import { InheritedFiles } from "../../../plumbing/sandbox/process/descriptors.ts";

const OTHER_THREAD = `
  import { InheritedFiles } from "${import.meta.resolve("../../../plumbing/sandbox/process/descriptors.ts")}";
  self.onmessage = ({ data: steps }) => {
    self.postMessage("ready");
    Atomics.wait(steps, 0, 0);
    new InheritedFiles().passTo(() => {});
    Atomics.store(steps, 1, 1);
    Atomics.notify(steps, 1);
    self.postMessage("done");
  };`;

Deno.test("a child gets its files although another thread starts one at the same moment", async () => {
  const steps = new Int32Array(new SharedArrayBuffer(8));
  const worker = new Worker(URL.createObjectURL(new Blob([OTHER_THREAD])), { type: "module" });
  const message = () => new Promise((resolve) => worker.onmessage = resolve);
  worker.postMessage(steps);
  await message();

  using files = new InheritedFiles();
  const args = [`/proc/self/fd/${files.add("Hello")}`];
  const child = files.passTo(() => {
    Atomics.store(steps, 0, 1);
    Atomics.notify(steps, 0);
    Atomics.wait(steps, 1, 0, 200);
    return new Deno.Command("cat", { args, stdout: "piped", stderr: "null" }).spawn();
  });
  await message();
  worker.terminate();
  assert.equal(new TextDecoder().decode((await child.output()).stdout), "Hello");
});
