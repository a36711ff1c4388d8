/** Usage: deno task test:workers. The trial at full size and with gil's own deadlines, which is too slow for every change. */
import { join } from "node:path";
import { removeAll } from "../../../plumbing/base/files.ts";
import { until } from "../../support/until.ts";
import { Trial } from "../../support/workers-trial.ts";
import { journaled } from "../../support/workers.ts";

Deno.test("200 tasks on workers give the candidate that this machine does", async (test) => {
  await using trial = await Trial.of({ count: 200, width: 8 });
  const { server, user, machines: [a, b] } = trial;

  await test.step("with each fault striking while tasks run", async () => {
    const { afterKillMs, afterCutMs } = await trial.runWithFaults("faulty");
    console.log(`A killed worker's task moved after ${afterKillMs} ms, and a cut-off one's after ${afterCutMs} ms.`);
    await trial.assertSameAsLocal("faulty");
  });

  await test.step("with no fault", async () => {
    await trial.start("calm");
    await trial.assertSameAsLocal("calm");
  });

  await test.step("with faults at whatever moment they fall, and a server that comes back empty", async () => {
    const after = (count) =>
      until(() => journaled(user, "task.succeeded").filter(({ stream }) => stream === "run/rough").length >= count);
    await trial.start("rough");
    await after(10);
    await a.worker.stop();
    await trial.serve(a);
    await after(50);
    b.proxy.disconnect();
    await after(90);
    b.proxy.reconnect();
    await server.halt();
    removeAll(join(server.folder, "data"));
    await server.resume();
    await after(130);
    await trial.killAndRecoverSupervisor("rough");
    await after(165);
    await server.halt("SIGTERM");
    await server.resume();
    await trial.assertSameAsLocal("rough");
  });
});
