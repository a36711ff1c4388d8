/** Run by `deno task hosts`, which supplies the programs and takes away the network. */
import assert from "node:assert/strict";
import { BROKEN, startedLibraryProject } from "../support/experiments.ts";
import { scriptedModel } from "./scripted-model.ts";

const OWN_FILES = { "notes.txt": "precious\n", "AGENTS.md": "# Our rules" };

/** `consent` is what the host writes in the home folder when a person says yes to its questions. */
const HOSTS = {
  claude: {
    settings: { ".claude/settings.json": '{\r\n\t"permissions": {}\r\n}' },
    consent: (root) => ({
      ".claude.json": JSON.stringify({ projects: { [root]: { hasTrustDialogAccepted: true } } }),
      ".claude/settings.json": JSON.stringify({ enabledMcpjsonServers: ["gil"] }),
    }),
    shell: (command) => ({ name: "Bash", input: { command } }),
    check: { name: "mcp__gil__check" },
    listed: /gil: gil mcp - . Connected/,
    talk: (url) => `ANTHROPIC_BASE_URL=${url} ANTHROPIC_API_KEY=none claude -p Tidy --allowedTools Bash mcp__gil`,
  },
  codex: {
    settings: { ".codex/config.toml": '# Ours\nmodel_verbosity = "low"' },
    consent: (root) => ({ ".codex/config.toml": `[projects."${root}"]\ntrust_level = "trusted"\n` }),
    shell: (cmd) => ({ name: "exec_command", input: { cmd } }),
    check: { namespace: "mcp__gil", name: "check" },
    listed: /gil +gil +mcp .* enabled/,
    // Hooks are trusted in a dialogue, for which the last flag stands in. Unless a server is required, Codex
    // begins without it when it is slow to start.
    talk: (url) =>
      `codex exec Tidy --skip-git-repo-check --sandbox workspace-write --model m -c model_provider=scripted ` +
      `-c mcp_servers.gil.default_tools_approval_mode=approve -c mcp_servers.gil.required=true ` +
      `-c 'model_providers.scripted={name="scripted",base_url="${url}"}' --dangerously-bypass-hook-trust`,
  },
  gemini: {
    settings: { ".gemini/settings.json": '{\n  // Ours\n  "context": { "fileName": "RULES.md" }\n}\n' },
    consent: (root) => ({
      ".gemini/trustedFolders.json": JSON.stringify({ [root]: "TRUST_FOLDER" }),
      ".gemini/settings.json": JSON.stringify({ security: { auth: { selectedType: "gemini-api-key" } } }),
    }),
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    check: { name: "mcp_gil_check" },
    listed: /gil: gil mcp \(stdio\) - Connected/,
    talk: (url) => `GOOGLE_GEMINI_BASE_URL=${url} GEMINI_API_KEY=none gemini -p Tidy --yolo --model gemini-2.5-pro`,
  },
};

async function verifyingUnder(name, files) {
  const p = await startedLibraryProject({ ...BROKEN, ...files });
  await p.define();
  await p.gil(["setup", name, "--execute"]);
  const consent = Object.entries(HOSTS[name].consent(p.root));
  p.write(Object.fromEntries(consent.map(([file, text]) => [`../home/${file}`, text])));
  return p;
}

for (const [name, host] of Object.entries(HOSTS)) {
  Deno.test(`${name} lists gil, is told of it, saves through its hooks, and forgets it`, async () => {
    const files = { ...OWN_FILES, ...host.settings };
    using p = await verifyingUnder(name, files);
    assert.match(await p.sh(`timeout 120 ${name} mcp list 2>&1`), host.listed);

    p.write({ "notes.txt": "written after the set-up\n" });
    await using model = scriptedModel(host.shell("rm notes.txt"));
    await p.sh(`timeout 120 env ${host.talk(model.url)}`);
    const [first, afterTool, afterStop, ...more] = model.requests;
    assert.ok(first.includes("Work through gil"), "the instructions");
    assert.ok(first.includes("# Goal"), "the context");
    assert.ok(!afterTool.includes("still open") && afterStop.includes("A Verify step is still open"), "the reminder");
    assert.deepEqual(more, []);

    assert.equal(p.has("notes.txt"), false);
    assert.equal((await p.gil(["saves"])).saves[0].reason, "when an agent stopped");
    await p.gil(["undo"]);
    assert.equal(p.read("notes.txt"), "written after the set-up\n");

    await p.gil(["setup", name, "--remove", "--execute"]);
    for (const file of ["AGENTS.md", ...Object.keys(host.settings)]) assert.equal(p.read(file), files[file]);
    assert.doesNotMatch(await p.sh(`timeout 120 ${name} mcp list 2>&1`), /gil:? +gil/);
  });

  Deno.test(`${name} runs a check in gil's sandbox through the MCP server`, async () => {
    using p = await verifyingUnder(name, {});
    await using model = scriptedModel({ ...host.check, input: { command: "test $(uname -n) = gil" } });
    await p.sh(`timeout 120 env ${host.talk(model.url)}`);
    assert.ok(model.requests[1].includes("PASS test"), "the verdict");
  });
}

Deno.test("in codex's own sandbox, the command sends the agent to the MCP tools", async () => {
  using p = await verifyingUnder("codex", {});
  await using model = scriptedModel(HOSTS.codex.shell(`${await p.sh("command -v gil")} check`));
  await p.sh(`timeout 120 env ${HOSTS.codex.talk(model.url)}`);
  assert.ok(model.requests[1].includes("inside another sandbox"));
});

for (const file of ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "../CLAUDE.md"]) {
  Deno.test(`claude reads the instructions although there is a ${file}`, async () => {
    using p = await verifyingUnder("claude", { [file]: "Be brief." });
    await using model = scriptedModel();
    await p.sh(`timeout 120 env ${HOSTS.claude.talk(model.url)}`);
    assert.ok(model.requests[0].includes("Be brief.") && model.requests[0].includes("Work through gil"));
  });
}
