import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { text } from "./reports.ts";

export const GENERATIONS = { older: "legacy", newer: { pin: "2026-07-28" } };

/** The official client, connected to `gil mcp` in a project. With `person`, it has elicitation, which that answers. */
export async function connect(project, { generation = "newer", person, capabilities, ...options } = {}) {
  const client = new Client({ name: "test", version: "1" }, {
    capabilities: capabilities ?? (person ? { elicitation: { form: {} } } : {}),
    versionNegotiation: { mode: GENERATIONS[generation] },
    ...options,
  });
  if (person) client.setRequestHandler("elicitation/create", ({ params }) => person(params));
  const transport = new StdioClientTransport({ command: "gil", args: ["mcp"], cwd: project.root, env: project.env });
  await client.connect(transport);

  async function call(name, input, isError, options) {
    const result = await client.callTool({ name, arguments: input }, options);
    assert.equal(result.isError ?? false, isError, result.content[0].text);
    return result.content[0].text;
  }
  return {
    client,
    transport,
    call: (name, input = {}, options) => call(name, input, false, options),
    refused: (name, input = {}) => call(name, input, true),
    next: (report, options) => call("next", { report: text(report) }, false, options),
    [Symbol.asyncDispose]: () => client.close(),
  };
}
