import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { source } from "../../support/manual.ts";
import { project } from "../../support/project.ts";
import { BackgroundProcess, NatsServer } from "../../support/workers.ts";

async function freePort() {
  await using server = await NatsServer.start({ hasJetStream: false });
  return server.port;
}

Deno.test("the Manual takes a user from nothing to two workers, with credentials and TLS", async () => {
  const [serve, printKey, work, start] = Array.from(
    source("manual/run/workers.md").matchAll(/^```sh\n([^]*?)\n```/gm),
    ([, script]) => script,
  );
  const options = { env: { host: "localhost", port: String(await freePort()) } };
  await using resources = new AsyncDisposableStack();
  const [server, supervisor, ...workers] = Array.from({ length: 4 }, () => resources.use(project()));
  // The last command takes the shell's place, so that ending the one ends the other.
  const leaveRunning = (user, script) =>
    resources.use(
      new BackgroundProcess(
        user.spawn(["bash", "-ec", script.replace(/\n((?:PATH=\S+ )?)(.*)$/, "\n$1exec $2")], options),
      ),
    );

  await leaveRunning(server, serve).until(/TLS required[^]*Server is ready/);
  await supervisor.sh(printKey);
  for (const { home } of [supervisor, ...workers]) {
    for (const name of ["server.crt", "gil.creds"]) copyFileSync(server.path(name), join(home, name));
  }
  await Promise.all(workers.map(async (worker, index) => {
    copyFileSync(join(supervisor.home, "supervisor.pem"), join(worker.home, "supervisor.pem"));
    await leaveRunning(worker, work).until(/is listening at tls:/);
    copyFileSync(join(worker.home, "worker.pem"), join(supervisor.home, `${"ab"[index]}.pem`));
  }));

  assert.match(
    await supervisor.sh(start, options),
    /^Run spread: verified[^]*left +succeeded on \S+\n +right +succeeded on \S+/,
  );
});
