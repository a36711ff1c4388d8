import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { createServer } from "./server.ts";

/** Serves until the host closes standard input. */
export function serveMcp(folder: string): Promise<void> {
  const closed = Promise.withResolvers<void>();
  class Transport extends StdioServerTransport {
    override async close(): Promise<void> {
      await super.close();
      closed.resolve();
    }
  }
  serveStdio(() => createServer(folder), { transport: new Transport() });
  return closed.promise;
}
