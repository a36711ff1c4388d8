/**
 * Usage: deno task test:install [--filter WAY]. Installs gil in each way that the Manual gives, from a copy of this
 * checkout that is then deleted, and runs tests of every part on the result, with no Deno or Node on PATH.
 * GIL_COMPILED names an executable to try, instead of compiling one.
 */
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { exists, namesIn, removeAll } from "../../plumbing/base/files.ts";
import { run } from "../bench/measure.ts";
import { source } from "../support/manual.ts";
import { REPOSITORY } from "../support/project.ts";

/** The main job, as an ordinary user, and each part that has a worker, an asset or a library of its own. */
const TESTS = [
  "porcelain/workflows/experiment/main-job.test.ts",
  "install/parts.ts",
];
const RUNTIMES = /^(deno|node|nodejs|npm|npx)$/;

class Trial {
  folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "gil-install-" }));
  checkout = join(this.folder, "checkout");
  prefix = join(this.folder, "a prefix");

  static async begin() {
    const trial = new Trial();
    Deno.chmodSync(trial.folder, 0o755);
    const listed = await run(REPOSITORY, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
    for (const path of listed.split("\0").filter((path) => path && exists(join(REPOSITORY, path)))) {
      cpSync(join(REPOSITORY, path), join(trial.checkout, path));
    }
    const commit = "git -c user.name=test -c user.email=test@example.com commit -qm Begin";
    await run(trial.checkout, ["sh", "-c", `git init -q && git add -A && ${commit}`]);
    return trial;
  }

  async pack() {
    await run(this.checkout, ["npm", "pack", "--pack-destination", this.folder]);
    return join(this.folder, namesIn(this.folder).find((name) => name.endsWith(".tgz")));
  }

  npmInstall(...args) {
    return run(this.folder, ["npm", "install", "--prefix", this.prefix, ...args]);
  }

  /** The system's commands, without the JavaScript runtimes. */
  #barePath() {
    if (!namesIn("/usr/bin").some((name) => RUNTIMES.test(name))) return "/usr/bin";
    const folder = join(this.folder, "system");
    Deno.mkdirSync(folder);
    for (const name of namesIn("/usr/bin").filter((name) => !RUNTIMES.test(name))) {
      Deno.symlinkSync(join("/usr/bin", name), join(folder, name));
    }
    return folder;
  }

  async test(bin) {
    removeAll(this.checkout);
    const args = ["test", "-A", "--no-check", ...TESTS.map((file) => join("tests", file))];
    const env = { GIL_BIN: bin, PATH: this.#barePath() };
    const { success } = await new Deno.Command(Deno.execPath(), { args, cwd: REPOSITORY, env }).spawn().status;
    assert.ok(success);
  }

  [Symbol.dispose]() {
    removeAll(this.folder);
  }
}

Deno.test("clone", async () => {
  using trial = await Trial.begin();
  const [command] = /^npm install -g [^#\n]*/m.exec(source("README.md"));
  const install = () => run(trial.checkout, ["sh", "-c", `${command} --prefix "$0"`, trial.prefix]);
  await install();
  assert.equal(await run(trial.checkout, ["git", "status", "--porcelain", "--ignored"]), "!! dist/\n");

  Deno.writeTextFileSync(join(trial.checkout, "manual", "install.md"), "\nUpdated.\n", { append: true });
  await install();
  assert.match(await run(trial.folder, [join(trial.prefix, "bin", "gil"), "help", "install"]), /^Updated\.$/m);
  await trial.test(join(trial.prefix, "bin"));
});

Deno.test("tarball", async () => {
  using trial = await Trial.begin();
  const tarball = await trial.pack();
  const contents = await run("/", ["tar", "--extract", "--to-stdout", "--file", tarball]);
  for (const path of [trial.folder, "_npx"]) assert.ok(!contents.includes(path), path);
  assert.match(contents, /^==== valibot [^=]*Permission is hereby granted/m);
  await trial.npmInstall("--global", tarball);
  assert.deepEqual(namesIn(join(trial.prefix, "bin")), ["gil"]);
  await trial.test(join(trial.prefix, "bin"));
});

Deno.test("git URL", async () => {
  using trial = await Trial.begin();
  await trial.npmInstall("--global", "--install-links", `git+file://${trial.checkout}`);
  await trial.test(join(trial.prefix, "bin"));
});

Deno.test("dependency of a project", async () => {
  using trial = await Trial.begin();
  await trial.npmInstall(await trial.pack());
  await trial.test(join(trial.prefix, "node_modules", ".bin"));
});

Deno.test("compiled file", async () => {
  using trial = await Trial.begin();
  const given = Deno.env.get("GIL_COMPILED");
  if (!given) await run(trial.checkout, [Deno.execPath(), "task", "compile"]);
  const executable = given ?? join(trial.checkout, "dist", "gil");
  await run(dirname(executable), ["sha256sum", "--check", "SHA256SUMS"]);
  cpSync(executable, join(trial.prefix, "gil"));
  await trial.test(trial.prefix);
});
