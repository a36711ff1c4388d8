import assert from "node:assert/strict";
import { commandNames, sampleAt } from "../support/manual.ts";
import { project } from "../support/project.ts";
import { conclusion, text, VERIFY } from "../support/reports.ts";
import { checkOf, contract, sh } from "../support/runs.ts";
import { sample as sampleOf } from "../support/sampling.ts";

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
  "prove": ["saved", "echo 'echo $(($1 + $2))' > add.sh"],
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

const COMMANDS = await commandNames();

Deno.test("gil help answers for every command, with a topic or else with its flags", async () => {
  using user = project();
  await user.sh(COMMANDS.map((command) => `gil help ${command}`).join("\n"));
  for (const command of ["fsck", "run start"]) {
    assert.equal(await user.sh(`gil help ${command}`), await user.sh(`gil ${command} --help`));
  }
  assert.match((await user.refused(["help", "cycle", "revist"])).message, /Did you mean cycle\/revisit/);
});

for (const command of sampleOf(COMMANDS, 12)) {
  Deno.test(`gil ${command} --help gives an example that runs`, async () => {
    const [setup, preparation = ""] = SITUATIONS[command] ?? [command.startsWith("run ") ? "verified-run" : "saved"];
    using sample = await sampleAt(setup);
    const help = await sample.sh(`gil ${command} --help`);
    const [, example] = /^Example: (.*)$/m.exec(help);

    assert.ok(help.includes(`Usage: gil ${command}`) && example.includes(`gil ${command}`), help);
    await sample.sh(`${preparation}\n${example}`, { env: { TMPDIR: sample.outside } });
  });
}
