import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import manifest from "../../../package.json" with { type: "json" };
import { asRefusal } from "../../../plumbing/cli/failure.ts";
import { renderRefusal } from "../../../plumbing/cli/refusal.ts";
import { escapeControls } from "../../../plumbing/cli/text.ts";
import { lines } from "../../view/prose.ts";
import { Elicitation, showsForms } from "./elicitation.ts";
import { offerMonitorApp } from "./monitor.ts";
import { progressFor } from "./progress.ts";
import type { Call, Tool } from "./tool.ts";
import { TOOLS } from "./tools.ts";

const INSTRUCTIONS = "gil keeps your work on this project provable, reversible and resumable. Call context first, " +
  "then report through next. Where gil's text names a command, call the tool of that name; restore, undo and adopt " +
  "are actions of files. Only the person can approve.";

function capabilitiesOf({ server }: McpServer, { mcpReq }: ServerContext): ClientCapabilities | undefined {
  // The newer protocol sends them with each request, and the older one once.
  const envelope: Record<string, unknown> = mcpReq.envelope ?? {};
  return envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities();
}

/** Serves the project in `folder` for one connection. */
export function createServer(folder: string, afterCall: () => void): McpServer {
  const server = new McpServer({ name: "gil", version: manifest.version }, { instructions: INSTRUCTIONS });
  const elicitation = new Elicitation();

  async function serve(
    name: string,
    tool: Tool,
    input: unknown,
    request: ServerContext,
  ): Promise<CallToolResult | InputRequiredResult> {
    using progress = progressFor(request);
    const notices: string[] = [];
    const notice = (text: string): void => void notices.push(text);
    const place = { folder, source: "mcp", command: `gil mcp (${name})`, progress: progress.show, notice };
    const call: Call = { place, signal: request.mcpReq.signal, capabilities: capabilitiesOf(server, request) };
    const content = (
      text: string,
    ): CallToolResult["content"] => [{ type: "text", text: escapeControls(lines(notices, text)) }];
    try {
      const { text, beforeAsking } = await (elicitation.resume(call, request) ?? tool.run(input as never, call));
      const canAsk = beforeAsking !== undefined && showsForms(call.capabilities);
      return canAsk ? elicitation.ask(call, lines(notices, beforeAsking)) : { content: content(text) };
    } catch (error) {
      return { content: content(renderRefusal(asRefusal(error))), isError: true };
    } finally {
      afterCall();
    }
  }

  for (const [name, tool] of Object.entries(TOOLS)) {
    const { description, annotations, meta: _meta } = tool;
    const definition = { description, annotations, _meta, inputSchema: toStandardJsonSchema(tool.input) };
    server.registerTool(
      name,
      definition,
      (input: unknown, request: ServerContext) => serve(name, tool, input, request),
    );
  }
  offerMonitorApp(server, folder);
  return server;
}
