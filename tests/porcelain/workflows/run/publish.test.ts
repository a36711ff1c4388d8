import assert from "node:assert/strict";
import { project } from "../../../support/project.ts";
import { filesIn, gilRun, refusedRun, sh, verified } from "../../../support/runs.ts";

const PUBLISH = ["publish", "greeting", "--parent", "HEAD"];
const FILES = { "src/a.txt": "a\n", "src/gone.txt": "gone\n", "tool": "tool\n" };

async function repository(files = FILES, flags = "") {
  const user = project(files);
  await user.sh(`git init -q ${flags} && git add -A && git commit -qm Base`);
  return user;
}

async function refusalOf(user, args = PUBLISH) {
  const { code, message } = await refusedRun(user, args);
  assert.equal(code, "cannot-publish", message);
  return message;
}

Deno.test("publish moves its own ref, and no branch, index or file", async () => {
  using user = await repository();
  const writer = sh(
    "echo b > 'src/é b'; rm src/gone.txt; chmod +x tool; ln -s tool link; rm src/a.txt; mkdir src/a.txt; echo c > src/a.txt/c",
  );
  await verified(user, { writablePaths: ["."], writer });
  await user.sh(
    "echo staged > tool && git add tool && printf '#!/bin/sh\\ntouch hooked' > ../hook && install ../hook .git/hooks/reference-transaction",
  );
  const state = async () => await filesIn(user) + await user.sh("cksum .git/index .git/HEAD; git branch -v");
  const before = await state();

  const { commit, parent } = await gilRun(user, PUBLISH);
  assert.equal(await state(), before);
  assert.equal(
    await user.sh("git rev-parse refs/gil/accepted refs/gil/accepted^ HEAD"),
    [commit, parent, parent].join("\n"),
  );
  assert.equal((await gilRun(user, PUBLISH)).commit, commit);

  await user.sh(`
    git fsck --strict 2> /dev/null
    mkdir ../exported && git archive ${commit} | tar -x -C ../exported
    gil run evidence greeting > ../evidence.json && gil key > ../public.pem
    gil verify-evidence ../evidence.json --key ../public.pem --tree ../exported`);
});

Deno.test("the same run on the same parent gives the same commit, whoever publishes it and whenever", async () => {
  using user = await repository();
  using other = project();
  await other.sh(`cp -a ${user.root}/. . && git config commit.gpgSign true && git config i18n.commitEncoding latin1`);
  other.env = { ...other.env, TZ: "Asia/Tokyo", GIT_AUTHOR_NAME: "other", GIT_COMMITTER_DATE: "2001-01-01T00:00:00" };
  await Promise.all([user, other].map((each) => verified(each)));
  assert.equal((await gilRun(other, PUBLISH)).commit, (await gilRun(user, PUBLISH)).commit);
});

Deno.test("a parent that is not the base is refused, with the paths that differ", async () => {
  using user = await repository();
  await user.sh("echo more >> src/a.txt; rm src/gone.txt; chmod +x tool; touch new");
  await verified(user);
  assert.match(await refusalOf(user), /differ at: new, src\/a.txt, src\/gone.txt, tool\.$/);
  assert.match(await refusalOf(user, ["publish", "greeting", "--parent", "nowhere"]), /no commit "nowhere"/);
  assert.equal(await user.sh("git for-each-ref refs/gil"), "");
});

Deno.test("the ref moves only from the parent, and a repeated command id reports its own commit", async () => {
  using user = await repository();
  await verified(user);
  await verified(user, { runId: "rival", writer: sh("printf hi > greeting.txt") });
  const first = await gilRun(user, [...PUBLISH, "--command-id", "once"]);
  assert.match(await refusalOf(user, ["publish", "rival", "--parent", "HEAD"]), new RegExp(`is at ${first.commit}`));

  await user.sh("git merge -q --ff-only refs/gil/accepted");
  await verified(user, { runId: "next", writer: sh("printf hi > greeting.txt") });
  assert.equal((await gilRun(user, ["publish", "next", "--parent", "HEAD"])).parent, first.commit);
  assert.deepEqual(await gilRun(user, [...PUBLISH, "--command-id", "once"]), first);
});

Deno.test("a workspace in a subfolder of a SHA-256 repository is published in its place", async () => {
  using user = await repository(FILES, "--object-format=sha256");
  await user.sh("gil init");
  await verified(user, { workspace: { root: "src" }, writablePaths: ["."], writer: sh("mv gone.txt here.txt") });
  const { commit } = await gilRun(user, PUBLISH);
  assert.equal(await user.sh(`git ls-tree -r --name-only ${commit}`), "src/a.txt\nsrc/here.txt\ntool");
});

Deno.test("files that git checks out with CRLF agree with the base, and are committed as git stores them", async () => {
  using user = await repository({ ".gitattributes": "*.bat text eol=crlf\n", "a.bat": "a\r\n", "b.bat": "b\r\n" });
  await verified(user, { writablePaths: ["a.bat"], writer: sh("printf 'c\\r\\n' >> a.bat") });
  const { commit } = await gilRun(user, PUBLISH);
  assert.equal(await user.sh(`git cat-file blob ${commit}:a.bat`), "a\nc");
});

Deno.test("captured ignored files are committed, and a clone of that commit matches the evidence", async () => {
  using user = await repository({ ".gitignore": "dist/\n" });
  await verified(user, { writablePaths: ["dist"], writer: sh("mkdir dist && echo built > dist/app.js") });
  await gilRun(user, PUBLISH);
  await user.sh(`
    git branch built refs/gil/accepted && git clone -q -b built . ../clone && test -f ../clone/dist/app.js
    gil run evidence greeting > ../evidence.json && gil key > ../public.pem
    gil verify-evidence ../evidence.json --key ../public.pem --tree ../clone`);
});

Deno.test("a name that git would leave out of the commit is refused", async () => {
  using user = await repository();
  await verified(user, { writablePaths: ["."], writer: sh("touch fine; ln -s tool .gitmodules") });
  assert.match(await refusalOf(user), /names in a commit: \.gitmodules\.$/);
});

Deno.test("publish says so when there is no repository, or no git", async () => {
  using user = project(FILES);
  await verified(user);
  assert.match(await refusalOf(user), /not a git repository/);
  const { code, status } = await refusedRun(user, PUBLISH, { env: { PATH: user.env.PATH.split(":")[0] } });
  assert.deepEqual([code, status], ["no-git", 3]);
});

Deno.test("publish leaves out the caches and dependencies that evidence does not cover", async () => {
  using user = await repository({ a: "a\n" });
  const writer = sh("mkdir -p node_modules/x __pycache__; touch node_modules/x/i.js __pycache__/a.pyc b");
  await verified(user, { writablePaths: ["."], writer });
  const { skipped } = await gilRun(user, PUBLISH);
  assert.deepEqual(skipped, ["__pycache__/a.pyc", "node_modules/x/i.js"]);
  assert.equal(await user.sh("git ls-tree -r --name-only refs/gil/accepted"), "a\nb");
});
