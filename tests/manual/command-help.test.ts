import assert from "node:assert/strict";
import { sampleAt, source } from "../support/manual.ts";
import { project } from "../support/project.ts";
import { conclusion, text, VERIFY } from "../support/reports.ts";

/** Where an example makes sense, and a script that prepares for it. Any other command starts from a save. */
const SITUATIONS = {
  "start": ["files"],
  "open": ["started"],
  "approve": ["proposed"],
  "restore": ["agreed"],
  "revisit": ["failed"],
  "adopt": ["agreed", "echo pulled > NOTES"],
  "amend": ["verifying", "mkdir test && echo > test/date.test.js"],
  "close": ["verifying", `printf '${text(VERIFY)}' > report.txt`],
  "cycle": ["passing", `printf '${text(conclusion("success", { handoff_summary: undefined }))}' | gil next`],
  "verify-evidence": ["files", "gil check --evidence ../evidence.json -- true && gil key > ../public.pem"],
};

async function commandsByGroup() {
  using user = project();
  const groups = (await user.sh("gil --help")).split("\n\n").map((section) => section.split("\n  "));
  return Object.fromEntries(groups.map(([title, ...rows]) => [title, rows.map((row) => row.split("  ")[0])]));
}

const COMMANDS = await commandsByGroup();

for (const command of Object.values(COMMANDS).flat()) {
  Deno.test(`gil ${command} --help gives an example that runs`, async () => {
    const [setup, preparation = ""] = SITUATIONS[command] ?? ["saved"];
    using sample = await sampleAt(setup);
    const help = await sample.sh(`gil ${command} --help`);
    const [, example] = /^Example: (.*)$/m.exec(help);

    assert.ok(help.includes(`Usage: gil ${command}`) && example.includes(`gil ${command}`), help);
    await sample.sh(`${preparation}\n${example}`, { env: { TMPDIR: sample.outside } });
  });
}

Deno.test("the plumbing topic describes every plumbing command", () => {
  const described = Array.from(source("manual/plumbing.md").matchAll(/^\| `([\w-]+)/gm), (match) => match[1]);
  assert.deepEqual(new Set(described), new Set(COMMANDS.Plumbing));
});

Deno.test("the commands topic lists the keys that --json prints", async () => {
  const rows = source("manual/commands.md").replace(/ \|\n\| +\|/g, "").split("\n");
  function documented(label) {
    const [, , keys] = rows.find((row) => row.startsWith("| ") && row.split("|")[1].includes(label)).split("|");
    const names = Array.from(keys.matchAll(/`(\w+)`/g), (match) => match[1]);
    return names.flatMap((name) => (name === "status" ? documented("`status`") : name));
  }

  using sample = await sampleAt("failed");
  assert.deepEqual(new Set(Object.keys(await sample.gil(["revisit"]))), new Set(documented("A move")));
  for (
    const args of ["status", "context", "story", "save", "saves", "undo", "restore", "diff", "check -- true", "key"]
  ) {
    const [command, ...rest] = args.split(" ");
    const keys = Object.keys(await sample.gil([command, ...rest]));
    assert.deepEqual(new Set(keys), new Set(documented(`\`${command}\``)), command);
  }
});
