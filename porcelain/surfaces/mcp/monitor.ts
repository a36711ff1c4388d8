/** The `monitor` tool, and the same page as an MCP App. Neither can approve, or gives an address. */
import { type ClientCapabilities, type McpServer, ResourceTemplate } from "@modelcontextprotocol/server";
import * as v from "valibot";
import { asRefusal } from "../../../plumbing/base/failure.ts";
import { projectRoot } from "../../../plumbing/store/store.ts";
import { paragraphs } from "../../view/prose.ts";
import type { McpApp } from "../monitor/mcp-app.ts";
import { argument, type Call, READS, type Reply, type Tool, tool } from "./tool.ts";

const PAGE = "ui://gil/monitor";
const FRAMES = "gil://monitor/frame/{query}";
const APP_TYPE = "text/html;profile=mcp-app";
const APPS_EXTENSION = "io.modelcontextprotocol/ui";

function showsApps({ extensions }: ClientCapabilities = {}): boolean {
  const types = extensions?.[APPS_EXTENSION]?.mimeTypes;
  return Array.isArray(types) && types.includes(APP_TYPE);
}

async function show(wantsWindow: boolean, { place, capabilities }: Call): Promise<Reply> {
  const { summaryOf } = await import("../monitor/mcp-app.ts");
  const summary = await summaryOf(place);
  if (!wantsWindow && showsApps(capabilities)) return { text: paragraphs("The host shows the Monitor.", summary) };
  try {
    await (await import("../monitor/window.ts")).openWindow(projectRoot(place.folder));
    return { text: paragraphs("The Monitor window is open on the person's screen.", summary) };
  } catch (error) {
    if (wantsWindow) throw error;
    const { message, hint } = asRefusal(error);
    return { text: paragraphs(`No window was opened, so tell the person what follows. ${message} ${hint}`, summary) };
  }
}

export const MONITOR: Tool = tool({ window: argument(v.boolean(), "Always open its own window") }, {
  description: "Show the person a live page of the work, where they can approve. Call it when they ask how it is " +
    "going, or a proposal waits.",
  annotations: READS,
  meta: { ui: { resourceUri: PAGE } },
  run: ({ window = false }, call) => show(window, call),
});

/** The App reads its frames as resources, which keeps them out of the model's context and out of the list of tools. */
export function offerMonitorApp(server: McpServer, folder: string): void {
  let app: Promise<McpApp> | undefined;
  const loaded = (): Promise<McpApp> =>
    app ??= import("../monitor/mcp-app.ts").then(({ McpApp }) => new McpApp(projectRoot(folder)));

  server.registerResource("monitor", PAGE, { title: "gil Monitor", mimeType: APP_TYPE }, async () => ({
    contents: [{ uri: PAGE, mimeType: APP_TYPE, text: (await loaded()).page() }],
  }));
  const frames = new ResourceTemplate(FRAMES, { list: undefined });
  const about = { description: "For the Monitor App's own use", mimeType: "application/json" };
  server.registerResource("monitor-frame", frames, about, async ({ href }, { query }, { mcpReq }) => {
    const frame = await (await loaded()).frame(new URLSearchParams(String(query)), mcpReq.signal);
    return { contents: [{ uri: href, mimeType: about.mimeType, text: JSON.stringify(frame) }] };
  });
}
