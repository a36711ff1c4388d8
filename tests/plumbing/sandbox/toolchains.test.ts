import assert from "node:assert/strict";
import { dirname } from "node:path";
import { project } from "../../support/project.ts";
import { printed, testInBothWorkspaces, writeBelow } from "../../support/sandbox.ts";

const PRIVATE_FILES = { "notes.txt": "private", ".aws/credentials": "private", ".local/share/app/db": "private" };
const FIND_PRIVATE = "grep -rlIx private ~ || true";

function projectWithHome(files, folders) {
  const made = project({ a: "" });
  writeBelow(made.home, { ...PRIVATE_FILES, ...files });
  made.env.PATH = [...folders.map((folder) => `${made.home}/${folder}`), made.env.PATH].join(":");
  return made;
}

testInBothWorkspaces("Node and its global packages run from nvm", async (workspace) => {
  const version = ".nvm/versions/node/v20.0.0";
  using p = projectWithHome({
    [`${version}/lib/node_modules/tool/cli.js`]:
      "#!/usr/bin/env node\nconsole.log(require('./word'), process.execPath)",
    [`${version}/lib/node_modules/tool/word.js`]: "module.exports = 'ran'",
    [`${version}/etc/npmrc`]: "private",
  }, [`${version}/bin`]);
  await p.sh(`node=$(node -p process.execPath); mkdir ~/${version}/bin; cd ~/${version}/bin
    ln "$node" node || cp "$node" node; ln -s ../lib/node_modules/tool/cli.js tool`);
  assert.equal(await printed(p, `tool; ${FIND_PRIVATE}`, { workspace }), `ran ${p.home}/${version}/bin/node`);
});

testInBothWorkspaces("Python runs through a pyenv shim", async (workspace) => {
  using p = projectWithHome({
    ".pyenv/shims/python": '#!/bin/sh\nexec "$PYENV_ROOT/libexec/pyenv" python "$@"\n',
    ".pyenv/libexec/pyenv":
      '#!/bin/sh\nname=$1; shift; cd "$PYENV_ROOT"; exec "versions/$(cat version)/bin/$name" "$@"\n',
    ".pyenv/version": "3",
  }, [".pyenv/shims"]);
  const python = await p.sh("python3 -c 'import os, sys; print(os.path.realpath(sys.executable))'");
  await p.sh(`${python} -m venv --without-pip ~/.pyenv/versions/3`);
  const env = { PYENV_ROOT: `${p.home}/.pyenv`, PATH: `${p.env.PATH}:${dirname(python)}` };
  const script = `python -c 'import sys; print(sys.prefix)'; ${FIND_PRIVATE}`;
  assert.equal(await printed(p, script, { workspace, env }), `${p.home}/.pyenv/versions/3`);
});

testInBothWorkspaces("a rustup proxy finds its toolchain and the crates, and no token", async (workspace) => {
  using p = projectWithHome({
    ".cargo/bin/rustup": '#!/bin/sh\nexec ~/.rustup/toolchains/$(cat ~/.rustup/settings.toml)/bin/${0##*/} "$@"\n',
    ".rustup/settings.toml": "stable",
    ".cargo/registry/src/crate.rs": "crate\n",
    ".cargo/credentials.toml": "private",
    ".cargo/config.toml": '[registry]\ntoken = "hidden"\n[source.near]\nregistry = "https://me:hidden@example.com/"\n',
  }, [".cargo/bin"]);
  delete p.env.RUSTUP_HOME;
  await p.sh(`ln -s rustup ~/.cargo/bin/cargo; install -D /bin/bash ~/.rustup/toolchains/stable/bin/cargo`);
  const script = `cargo -c 'cat ~/.cargo/registry/src/crate.rs'; : > ~/.cargo/.package-cache; ${FIND_PRIVATE}
    grep -e hidden -e example ~/.cargo/config.toml`;
  assert.equal(await printed(p, script, { workspace }), 'crate\nregistry = "https://example.com/"');
});

testInBothWorkspaces(
  "Maven's and Go's caches are shown without their settings, and do not change",
  async (workspace) => {
    using p = projectWithHome({
      "bin/java": "#!/bin/sh\n",
      "bin/go": "#!/bin/sh\n",
      ".m2/repository/a.jar": "jar\n",
      ".m2/settings.xml": "private",
      ".gradle/gradle.properties": "private",
      "go/pkg/mod/a.go": "module\n",
      "go/src/work.go": "private",
    }, ["bin"]);
    const script =
      `cat ~/.m2/repository/a.jar ~/go/pkg/mod/a.go; rm -f ~/go/pkg/mod/a.go 2>&- || true; ${FIND_PRIVATE}`;
    assert.equal(await printed(p, script, { workspace }), "jar\nmodule");
    assert.ok(p.has("../home/go/pkg/mod/a.go"));
  },
);

Deno.test("a checkout whose bin is on PATH shows its commands and not the rest", async () => {
  using p = projectWithHome({ "code/bin/tool": "#!/bin/sh\necho ran\n", "code/.env": "private" }, ["code/bin"]);
  assert.equal(await printed(p, `tool; ${FIND_PRIVATE}`), "ran");
});
