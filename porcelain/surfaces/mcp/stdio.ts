import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { ifPossible } from "../../../plumbing/store/files.ts";
import { findRoot } from "../../../plumbing/store/store.ts";
import { hostWatcher } from "../../../plumbing/watch/host.ts";
import { createServer } from "./server.ts";

/** Serves until the host closes standard input. */
export async function serveMcp(folder: string): Promise<void> {
  await using resources = new AsyncDisposableStack();
  let watcher: AsyncDisposable | undefined;
  /** The store may be made at any time, by a tool or by someone else. */
  function watchOnceStored(): void {
    const root = watcher || resources.disposed ? undefined : ifPossible(() => findRoot(folder));
    if (root) watcher = resources.use(hostWatcher(root));
  }
  watchOnceStored();

  const closed = Promise.withResolvers<void>();
  class Transport extends StdioServerTransport {
    override async close(): Promise<void> {
      await super.close();
      closed.resolve();
    }
  }
  serveStdio(() => createServer(folder, watchOnceStored), { transport: new Transport() });
  await closed.promise;
}
