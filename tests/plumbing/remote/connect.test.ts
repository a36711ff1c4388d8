import assert from "node:assert/strict";
import { join } from "node:path";
import { nkeys } from "@nats-io/transport-node";
import { namesIn } from "../../../plumbing/base/files.ts";
import { Connection } from "../../../plumbing/remote/connection.ts";
import { publicUrl } from "../../../plumbing/remote/server.ts";
import { project, REPOSITORY } from "../../support/project.ts";
import { approved, gilRun, graph, refusedRun, started, task } from "../../support/runs.ts";
import { Machine, NatsServer, supervisor } from "../../support/workers.ts";

/** "connected", or the code of the refusal. */
async function outcomeOf(server) {
  try {
    await using _link = await Connection.open(server);
    return "connected";
  } catch (error) {
    return error.code ?? error;
  }
}

function fileIn({ folder }, name, text) {
  Deno.writeTextFileSync(join(folder, name), text);
  return join(folder, name);
}

function seedOf(pair) {
  return new TextDecoder().decode(pair.getSeed());
}

/** A NATS JWT about `subject`. */
function token(issuer, subject, nats) {
  const url = (bytes) => bytes.toBase64({ alphabet: "base64url", omitPadding: true });
  const claims = { iss: issuer.getPublicKey(), sub: subject.getPublicKey(), iat: 1, nats: { version: 2, ...nats } };
  const body = [{ typ: "JWT", alg: "ed25519-nkey" }, claims].map((part) =>
    url(new TextEncoder().encode(JSON.stringify(part)))
  ).join(".");
  return `${body}.${url(issuer.sign(new TextEncoder().encode(body)))}`;
}

Deno.test("passwords and NKeys are accepted as people save them, and wrong ones are named", async () => {
  const [known, unknown] = [nkeys.createUser(), nkeys.createUser()];
  const users =
    `{ user: gil, password: "p:@w" }, { nkey: ${known.getPublicKey()} }, { user: mute, password: x, permissions: { publish: { deny: ">" } } }`;
  await using server = await NatsServer.start({ config: `authorization { users: [${users}] }` });
  const { url } = server;
  const withFile = (text) => outcomeOf({ url, creds: fileIn(server, "creds", text) });

  for (const text of ["\ufeffgil:p:@w\r\n\r\n", `${seedOf(known)}\r\n`]) {
    assert.equal(await withFile(text), "connected");
  }
  for (const text of ["gil:wrong", seedOf(unknown), "mute:x", "", "SU" + "A".repeat(56)]) {
    assert.equal(await withFile(text), "bad-credentials", text);
  }
  assert.equal(await outcomeOf({ url }), "bad-credentials");
  assert.equal(await outcomeOf({ url: url.replace("//", "//gil:p%3A%40w@") }), "connected");
});

Deno.test("a .creds file from an operator is accepted", async () => {
  const [operator, system, account, user] = [
    nkeys.createOperator(),
    nkeys.createAccount(),
    nkeys.createAccount(),
    nkeys.createUser(),
  ];
  const unlimited = { subs: -1, data: -1, payload: -1 };
  const accountToken = (pair, more) =>
    `${pair.getPublicKey()}: ${
      token(operator, pair, { type: "account", limits: { ...unlimited, conn: -1, ...more } })
    }`;
  await using server = await NatsServer.start({
    config: `operator: ${token(operator, operator, { type: "operator" })}
      system_account: ${system.getPublicKey()}
      resolver: MEMORY
      resolver_preload: { ${accountToken(system)}, ${
      accountToken(account, { disk_storage: -1, streams: -1, consumer: -1 })
    } }`,
  });
  const block = (title, text) => `-----BEGIN ${title}-----\r\n${text}\r\n------END ${title}------\r\n\r\n`;
  const creds = block("NATS USER JWT", token(account, user, { type: "user", ...unlimited })) +
    block("USER NKEY SEED", seedOf(user));
  assert.equal(await outcomeOf({ url: server.url, creds: fileIn(server, "user.creds", creds) }), "connected");
});

Deno.test("TLS is verified, never given up, and can carry a client certificate", async () => {
  using user = project();
  await user.sh(`
    new() { name=$1; shift; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=$name -keyout $name.key -out $name.crt "$@"; }
    new ca; new other
    new named -CA ca.crt -CAkey ca.key -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE
    for name in server client; do new $name -CA ca.crt -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE; done`);
  const [cert, key, tlsCa] = ["server.crt", "server.key", "ca.crt"].map((name) => user.path(name));
  await using secure = await NatsServer.start({
    config: `tls { cert_file: "${cert}", key_file: "${key}", ca_file: "${tlsCa}", verify: true, timeout: 60 }`,
  });
  await using plain = await NatsServer.start();
  const sound = {
    url: secure.url.replace("nats:", "tls:"),
    tlsCa,
    tlsCert: user.path("client.crt"),
    tlsKey: user.path("client.key"),
  };

  assert.equal(await outcomeOf(sound), "connected");
  for (
    const flaw of [
      { tlsCa: undefined },
      { tlsCa: user.path("other.crt") },
      { tlsCa: user.path("ca.key") },
      { url: sound.url.replace("127.0.0.1", "localhost") },
      { tlsCert: undefined, tlsKey: undefined },
    ]
  ) assert.equal(await outcomeOf({ ...sound, ...flaw }), "bad-tls", JSON.stringify(flaw));
  assert.equal(await outcomeOf({ url: plain.url.replace("nats:", "tls:") }), "bad-tls");

  await using named = await NatsServer.start({
    config: `tls { cert_file: "${user.path("named.crt")}", key_file: "${user.path("named.key")}", timeout: 60 }`,
  });
  assert.equal(await outcomeOf({ url: named.url.replace("nats:", "tls:"), tlsCa }), "bad-tls");
});

Deno.test("a server that cannot be used is named, and costs a run nothing", async () => {
  await using server = await NatsServer.start({ hasJetStream: false });
  using user = await supervisor();
  const fields = { ...graph([task("flaky", [], ["false", "touch flaky"])]), workerKeys: [user.key] };
  const refused = (args, url = server.url) => refusedRun(user, [...args, "--workers", url]);

  assert.equal((await refused(await approved(user, {}))).code, "no-worker-keys");
  assert.match((await refused(await approved(user, fields))).message, /JetStream is not enabled/);
  assert.equal(await outcomeOf({ url: server.url.replace("nats:", "http:") }), "bad-server");
  await server.halt();

  const { command } = await started(user, fields);
  const refusal = await refused(command.split(" ").slice(2), server.url.replace("//", "//gil:hunter2@"));
  assert.deepEqual([refusal.code, refusal.status, refusal.message], [
    "no-server",
    3,
    `The NATS server at ${server.url} cannot be reached: connection refused.`,
  ]);
  const { readiness, generation } = await gilRun(user, ["inspect", "greeting"]);
  assert.deepEqual([readiness, generation], ["ready", 1]);
});

Deno.test("a user with only the Manual's subjects can run a job, and its password is never recorded", async () => {
  const subjects = JSON.stringify(["gil.>", "$JS.>", "$O.gil-parcels.>", "_INBOX.>"]);
  await using server = await NatsServer.start({
    config:
      `authorization { users: [{ user: gil, password: hunter2, permissions: { publish: ${subjects}, subscribe: ${subjects} } }] }`,
  });
  const url = server.url.replace("//", "//gil:hunter2@");
  using user = await supervisor({ noise: crypto.getRandomValues(new Uint8Array(65_536)) });
  await using machine = await Machine.called("far");
  await machine.serve({ url }, [user.key]);

  const state = await started(user, { workerKeys: [machine.key] }, { flags: ["--workers", url] });
  assert.deepEqual([state.verification, state.workers.server], ["verified", server.url]);
  assert.doesNotMatch(await user.sh("gil read-events") + machine.worker.stdout, /hunter2/);
  assert.equal(publicUrl({ url: "tls://a:b,c@d@one:1, nats://token@two" }), "tls://one:1, nats://two");
});

Deno.test("a run on this machine opens none of the code for workers", async () => {
  using user = project();
  const scripts = join(REPOSITORY, "dist", "lib", "gil");
  const remote = namesIn(scripts).filter((name) =>
    /GIL_JOBS|class NodeTransport|NodeTransport = class/.test(Deno.readTextFileSync(join(scripts, name)))
  );
  const { code, stderr } = await user.run([
    "strace",
    "-f",
    "-e",
    "trace=openat",
    "gil",
    "run",
    ...await approved(user, {}),
  ]);
  assert.ok(code === 0 && remote.length > 0 && stderr.includes(scripts));
  assert.deepEqual(remote.filter((name) => stderr.includes(name)), []);
});
