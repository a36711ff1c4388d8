import assert from "node:assert/strict";
import { join } from "node:path";
import { Project, REPOSITORY } from "../support/project.ts";

/** Runs a job of `worker.ts` in a project of its own, and returns its counts. */
export async function torture(...words) {
  using p = new Project();
  const library = join(p.outside, "faults.so");
  await p.sh(`cc -shared -fPIC -o ${library} ${join(import.meta.dirname, "faults.c")} -ldl`);

  const config = join(REPOSITORY, "deno.json");
  const args = [
    "run",
    "-A",
    "--no-check",
    "--config",
    config,
    join(import.meta.dirname, "worker.ts"),
    p.root,
    ...words,
  ];
  const env = { LD_PRELOAD: library, GIL_SIGNING_KEY_FILE: join(p.home, "key.pem"), NO_COLOR: "1" };
  await p.sh("openssl genpkey -algorithm ed25519 -out ../home/key.pem");
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args: args.map(String), env }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
  return JSON.parse(new TextDecoder().decode(stdout));
}
