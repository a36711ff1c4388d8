import type { Command } from "../../../plumbing/cli/command.ts";

export const mcp: Command = {
  summary: "Serve gil's tools to an agent's host, over MCP on standard input and output",
  example: "gil mcp < /dev/null",
  async run({ place, err }) {
    if (Deno.stdin.isTerminal()) {
      err.text("Waiting for an MCP client on standard input; Ctrl-D ends it. To connect a host, see: gil setup --help");
      err.flush();
    }
    const { serveMcp } = await import("../mcp/stdio.ts");
    await serveMcp(place.folder);
  },
};
