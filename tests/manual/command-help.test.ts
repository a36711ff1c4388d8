import assert from "node:assert/strict";
import { sampleAt, source } from "../support/manual.ts";
import { project } from "../support/project.ts";
import { conclusion, text, VERIFY } from "../support/reports.ts";
import { checkOf, contract, gilRun, sh } from "../support/runs.ts";

function planned(fields) {
  return `
    cat > ../contract.json <<'END'\n${JSON.stringify(contract(fields))}\nEND
    digest=$(gil run plan --contract ../contract.json | sed -n 's/^Contract digest: //p')`;
}

const WAIT = "sleep $SECONDS_TO_WAIT";

/** Leaves a run going in the background, held at its `WAIT`, once `gil run inspect` shows `sign`. */
function held(fields, sign) {
  return `
    export SECONDS_TO_WAIT=60
    ${planned({ ...fields, env: ["SECONDS_TO_WAIT"] })}
    gil run start --contract ../contract.json --approve "$digest" &
    timeout 60 sh -c 'until gil run inspect greeting | grep "${sign}"; do sleep 0.1; done'`;
}

const WRITING = held({ writer: sh(WAIT) }, "writer  running");
const CHECKING = held({ checks: [checkOf(WAIT)] }, "Candidate");
const PAUSE = "gil run cancel greeting && export SECONDS_TO_WAIT=0";

/** A NATS server on a port of its own, until the script ends. */
const WITH_SERVER = `
  gil key > ../supervisor.pem
  PATH=$PATH:/usr/sbin nats-server -js -sd .. -a 127.0.0.1 -p -1 > ../log 2>&1 &
  trap "kill $!" EXIT
  timeout 60 sh -c 'until grep -qs "is ready" ../log; do sleep 0.05; done'
  server=nats://$(sed -n 's/.*client connections on //p' ../log) patience=1ms`;

/** Where an example makes sense, and a script that prepares for it. Any other command starts from a save or a run. */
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
  "ask": ["model"],
  "call-node": ["model"],
  "run plan": ["files", planned()],
  "run start": ["files", planned()],
  "run cancel": ["files", WRITING],
  "run restart-writer": ["files", `${WRITING}\n${PAUSE}`],
  "run resume": ["files", `${CHECKING}\n${PAUSE}`],
  "run retry-tasks": ["failed-task"],
  "run amend": ["failed-task", planned()],
  "run publish": ["committed-run"],
  "worker": ["files", WITH_SERVER],
};

async function commandsByGroup() {
  using user = project();
  const groups = (await user.sh("gil --help")).split("\n\n").map((section) => section.split("\n  "));
  return Object.fromEntries(groups.map(([title, ...rows]) => [title, rows.map((row) => row.split("  ")[0])]));
}

const COMMANDS = await commandsByGroup();

for (const command of Object.values(COMMANDS).flat()) {
  Deno.test(`gil ${command} --help gives an example that runs`, async () => {
    const [setup, preparation = ""] = SITUATIONS[command] ?? [command.startsWith("run ") ? "verified-run" : "saved"];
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

function keysIn(file, label) {
  const rows = source(file).replace(/ \|\n\| +\|/g, "").split("\n");
  const [, , keys] = rows.findLast((row) => row.startsWith("| ") && row.split("|")[1].includes(label)).split("|");
  const names = Array.from(keys.matchAll(/`(\w+)`/g), (match) => match[1]);
  return names.flatMap((name) => (name === "status" ? keysIn(file, "`status`") : name));
}

Deno.test("the run commands topic lists the keys that --json prints", async () => {
  using sample = await sampleAt("committed-run");
  const lines = [
    ...["plan --contract ../contract.json", "list", "inspect greeting", "logs greeting", "diff greeting"],
    ...["artifact greeting --path add.sh", "publish greeting --parent HEAD", "apply greeting --execute"],
  ];
  for (const args of lines.map((line) => line.split(" "))) {
    const { status: _exit, ...printed } = await gilRun(sample, args);
    assert.deepEqual(new Set(Object.keys(printed)), new Set(keysIn("manual/run/commands.md", `\`${args[0]}\``)));
  }
});

Deno.test("the commands topic lists the keys that --json prints", async () => {
  const documented = (label) => keysIn("manual/commands.md", label);
  using sample = await sampleAt("failed");
  assert.deepEqual(new Set(Object.keys(await sample.gil(["revisit"]))), new Set(documented("A move")));
  for (
    const args of [
      "status",
      "context",
      "story",
      "save",
      "saves",
      "undo",
      "restore",
      "diff",
      "check -- true",
      "key",
      "remember",
    ]
  ) {
    const [command, ...rest] = args.split(" ");
    const keys = Object.keys(await sample.gil([command, ...rest]));
    assert.deepEqual(new Set(keys), new Set(documented(`\`${command}\``)), command);
  }
});
