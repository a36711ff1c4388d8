import assert from "node:assert/strict";
import { project } from "../../../support/project.ts";

/** What is typed before the Tab key, and what the line then is. */
const COMPLETIONS = {
  "gil stor": "gil story",
  "gil --vers": "gil --version",
  "gil -C fol": "gil -C folder/",
  "gil -C run run insp": "gil -C run run inspect",
  "gil run restart-w": "gil run restart-writer",
  "gil run start --contr": "gil run start --contract",
  "gil run start --contract fi": "gil run start --contract file.json",
  "gil run start --contract=fi": "gil run start --contract=file.json",
  "gil run list --state-dir f": "gil run list --state-dir folder/",
  "gil run diff --js": "gil run diff --json",
  "gil list-tree --js": "gil list-tree --js",
  "gil check --workspace ov": "gil check --workspace overlay",
  "gil check -- cat fi": "gil check -- cat file.json",
  "gil save -m fi": "gil save -m fi",
  "gil status fi": "gil status fi",
  "gil forget fi": "gil forget file.json",
  "gil help store/integ": "gil help store/integrity",
  "gil completions z": "gil completions zsh",
};

const SHELLS = {
  bash: ["bash --norc -i", 'eval "$(cat ../script)"'],
  zsh: ["zsh -f -i", "autoload -U compinit; compinit -u -D; setopt noautoremoveslash; source ../script"],
  "zsh, from fpath": [
    "zsh -f -i",
    "cp ../script ~/_gil; fpath=(~ $fpath); autoload -U compinit; compinit -u -D; setopt noautoremoveslash",
  ],
  fish: ["fish --no-config -i", "source ../script"],
};

/** Types a line only when the shell has run the one before, since a shell may drop keys that come early. */
async function typeLines(user, shell, lines) {
  const child = user.spawn(["script", "--quiet", "--command", shell, "/dev/null"], { env: { TERM: "dumb" } });
  const ended = child.output();
  const keyboard = child.stdin.getWriter();
  const typed = () => (user.has("../typed") ? user.read("../typed").split("\n").slice(0, -1) : []);
  try {
    for (const [index, line] of lines.entries()) {
      await keyboard.write(new TextEncoder().encode(`${line}\n`));
      const deadline = Date.now() + 60_000;
      while (typed().length <= index) {
        assert.ok(Date.now() < deadline, `${shell} did not run: ${line}`);
        await new Promise((resolve) => setTimeout(resolve, 5));
      }
    }
    return typed();
  } finally {
    await keyboard.write(new TextEncoder().encode("\x15exit\n"));
    await keyboard.close();
    await ended;
  }
}

for (const [name, [shell, loading]] of Object.entries(SHELLS)) {
  Deno.test(`the Tab key completes commands, flags, values and paths in ${name}`, async () => {
    using user = project({ "file.json": "", "folder/a": "", "../bin/gil": '#!/bin/sh\necho gil "$@" >> ../typed\n' });
    await user.sh(`gil completions ${name.split(",")[0]} > ../script && chmod +x ../bin/gil`);
    user.env.PATH = `${user.outside}/bin:${user.env.PATH}`;
    const lines = [`${loading}; gil ready`, ...Object.keys(COMPLETIONS).map((line) => `${line}\t`)];
    assert.deepEqual(await typeLines(user, shell, lines), ["gil ready", ...Object.values(COMPLETIONS)]);
  });
}

Deno.test("every command is offered, and an unknown shell is refused", async () => {
  using user = project();
  const firstWords = Array.from((await user.sh("gil --help")).matchAll(/^ {2}(\S+)/gm), (match) => match[1]);
  const renderCandidates = await user.sh(
    `eval "$(gil completions bash)"; COMP_WORDS=(gil ""); COMP_CWORD=1; _gil; echo "\${COMPREPLY[@]}"`,
  );
  assert.deepEqual(renderCandidates.split(" "), [...new Set(firstWords)]);
  assert.match((await user.refused(["completions", "bsh"])).message, /Did you mean "?bash/);
});
