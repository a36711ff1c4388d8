import assert from "node:assert/strict";
import { changedDependencies } from "../../../plumbing/suite/changed-dependencies.ts";
import { editedSinceInstall } from "../../../plumbing/suite/edited-installs.ts";
import { project } from "../../support/project.ts";
import { filesFrom } from "../../support/tree-files.ts";

/** In each, 1.0.0 is the project's own version or a comment, and 2.0.0 is a dependency's. */
const MANIFESTS = {
  "package.json": '{ "version": "1.0.0", "devDependencies": { "a": "^2.0.0", "member": "1.0.0" } }',
  "package-lock.json": '{ "packages": { "": { "version": "1.0.0" }, "node_modules/a": { "version": "2.0.0" } } }',
  "yarn.lock": '"me@workspace:.":\n  version: 1.0.0\n\n"a@npm:^2":\r\n  version: 2.0.0\r\n',
  "pnpm-lock.yaml": "importers:\n  b:\n    version: 1.0.0\npackages:\n  a@2.0.0:\n    engines: 1.0.0\n",
  "pyproject.toml": '[project]\nversion = "1.0.0"\n[dependency-groups]\ndev = ["a>=2.0.0"]',
  "uv.lock":
    '[[package]]\nname = "me"\nversion = "1.0.0"\nsource = { editable = "." }\n[[package]]\nname = "a"\nversion = "2.0.0"',
  "setup.cfg": "[metadata]\nversion = 1.0.0\n[options]\ninstall_requires =\n  a>=2.0.0\n",
  "setup.py": "REQUIRES = ['a[b]>=2.0.0']\nsetup(version='1.0.0', install_requires=REQUIRES)",
  "requirements/dev.txt": "a==2.0.0  # since 1.0.0\r\n",
  "Gemfile.lock": "PATH\n  specs:\n    me (1.0.0)\n\nGEM\n  specs:\n    a (2.0.0)\n",
  "composer.json": '{ "version": "1.0.0", "require": { "a/a": "2.0.0" } }',
};
const PER_TREE = {
  "go.mod": "require a v2.0.0",
  "Cargo.toml": '[dependencies]\na = "2.0.0"',
  "fixtures/requirements.txt": "a==2.0.0",
};

function changedBy(from, to, installed) {
  const before = { ...MANIFESTS, ...PER_TREE, "m/package.json": '{ "name": "member" }' };
  const after = Object.fromEntries(Object.entries(before).map(([path, text]) => [path, text.replaceAll(from, to)]));
  return changedDependencies(filesFrom(before), filesFrom(after), Object.keys(before), installed);
}

Deno.test("a dependency's version is a change of dependencies, and the project's own is not", () => {
  assert.deepEqual(changedBy("1.0.0", "1.1.0"), []);
  assert.deepEqual(changedBy("2.0.0", "2.1.0"), Object.keys(MANIFESTS));
  assert.deepEqual(changedBy("v2.0.0", "v2.1.0", ["vendor"]), ["go.mod"]);
  assert.deepEqual(changedBy('{ "version": "1.0.0", "dev', "{{"), ["package.json"]);
});

Deno.test("an edit in node_modules is found, and neither a copy nor an install script is taken for one", async () => {
  using user = project({
    "package.json": '{ "scripts": { "postinstall": "patch-package" } }',
    "patches/a+1.0.0.patch": "+++ b/node_modules/a/patched.js\n",
    "../a/package.json": '{ "name": "a", "version": "1.0.0" }',
    "../a/index.js": "",
    "../a/patched.js": "",
    "../b/package.json": '{ "name": "@s/b", "version": "1.0.0", "scripts": { "postinstall": "true" } }',
  });
  const edited = (folder) => editedSinceInstall(user.path(folder));
  await user.sh("npm install --silent --offline --install-links --ignore-scripts --no-audit ../a ../b");
  await user.sh("cd node_modules && mkdir .cache && echo 1 | tee a/patched.js @s/b/built.js .cache/a.js a/a.log");
  await user.sh("cp -r node_modules copied");
  assert.deepEqual(["node_modules", "copied"].flatMap(edited), []);

  await user.sh("echo 1 | tee node_modules/a/index.js copied/a/index.js && touch -d '1 minute' copied/a/index.js");
  assert.deepEqual(["node_modules", "copied"].map(edited), [["a/index.js"], ["a/index.js"]]);
});

Deno.test("an edit in a virtual environment is found by its hash", async () => {
  using user = project();
  await user.sh(`python3 -m venv --without-pip env
    python3 -m zipfile -e "$(python3 -c 'import ensurepip as e; print(e.__path__[0])')"/_bundled/pip-*.whl env/lib/*/site-packages
    cp -r env copied`);
  assert.deepEqual(editedSinceInstall(user.path("copied")), []);
  await user.sh("cd env/lib/*/site-packages/pip && sed -i s/main/nain/ __init__.py && touch -d '1 minute' __*.py");
  assert.match(editedSinceInstall(user.path("env")).join(), /^lib\/python[\d.]+\/site-packages\/pip\/__init__\.py$/);
});
