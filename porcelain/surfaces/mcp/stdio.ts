import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { ifPossible } from "../../../plumbing/base/files.ts";
import { MIB } from "../../../plumbing/base/input.ts";
import { refusal } from "../../../plumbing/base/refusal.ts";
import { findRoot } from "../../../plumbing/store/store.ts";
import { hostWatcher } from "../../../plumbing/watch/host.ts";
import { createServer } from "./server.ts";

/** Room for the largest Report with its escapes. Parsing five times as much can take seconds and 600 MB. */
const LARGEST_MESSAGE = 2 * MIB;

class Transport extends StdioServerTransport {
  readonly closed = Promise.withResolvers<void>();

  override async close(): Promise<void> {
    await super.close();
    this.closed.resolve();
  }
}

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

  const calls = new Set<Promise<unknown>>();
  async function follow(call: Promise<unknown>): Promise<void> {
    calls.add(call);
    await call;
    calls.delete(call);
    watchOnceStored();
  }

  const transport = new Transport(undefined, undefined, { maxBufferSize: LARGEST_MESSAGE });
  let overflow: Error | undefined;
  function onerror({ message }: Error): void {
    // The SDK then closes the connection, and would say nothing of why.
    if (!message.includes("exceeded maximum size")) return;
    overflow = refusal("too-large", `A message is larger than ${LARGEST_MESSAGE / MIB} MiB.`, "Send less at a time.");
  }
  serveStdio(({ era }) => createServer(folder, era, follow), { transport, onerror });
  await transport.closed.promise;
  // Closing has cancelled them, but a restore that is under way has to finish.
  await Promise.all(calls);
  if (overflow) throw overflow;
}
