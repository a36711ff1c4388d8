import { decode } from "../base/text.ts";
import type { Scan } from "../scan/scan.ts";
import { childPath } from "../store/tree.ts";
import { Channel } from "./channel.ts";
import type { SentNode, WatcherRequest, WatcherResponses } from "./messages.ts";
import type { Notifier } from "./notifier.ts";
import type { Watcher } from "./watcher.ts";

export interface ServerOptions {
  readonly root: string;
  readonly watcher: Pick<Watcher, "scan" | "coverage" | "agreesWith">;
  readonly notifier: Notifier;
  /** False once the root or the socket is no longer the one that the watcher began with. */
  isStillLeader(): boolean;
}

function nodeAt(scan: Scan, path: string): SentNode {
  const { node, folders, subtrees } = scan.records.get(path)!;
  const subfolders = subtrees.flatMap((tree, index) =>
    tree ? [[childPath(path, folders[index].name), tree] as const] : []
  );
  return { text: decode(node), subfolders };
}

/** Answers one client until it goes. To decline is to hang up, and the client then scans for itself. */
async function serveRequests(
  channel: Channel,
  { root, watcher, notifier, isStillLeader }: ServerOptions,
): Promise<void> {
  using subscriptions = new DisposableStack();
  let scan: Scan;
  const handlers: {
    [Ask in keyof WatcherResponses]: (
      request: WatcherRequest,
    ) => WatcherResponses[Ask] | Promise<WatcherResponses[Ask]>;
  } = {
    async tree({ context }) {
      const { tree, leftAlone, unreadable } = scan = await watcher.scan();
      if (!watcher.agreesWith(context!)) throw new Error("The client would find another tree.");
      return { tree, leftAlone, unreadable };
    },
    nodes: ({ paths }) => paths!.map((path) => nodeAt(scan, path)),
    coverage: () => watcher.coverage(),
    ping: () => true,
    changes() {
      let sending: Promise<unknown> | undefined;
      // One message on its way is enough, so a subscriber that has stopped reading costs nothing.
      subscriptions.use(
        notifier.subscribe(() => sending ??= channel.send(true).then(() => sending = undefined, () => {})),
      );
      return true;
    },
  };

  while (true) {
    const request = await channel.receive<WatcherRequest>();
    if (request.root !== root || !isStillLeader()) return;
    await channel.send(await handlers[request.ask](request));
  }
}

/** Answers clients on the socket until disposed. */
export function listen(path: string, options: ServerOptions): Disposable {
  const listener = Deno.listen({ transport: "unix", path });
  const channels = new Set<Channel>();

  async function serveConnection(connection: Deno.Conn): Promise<void> {
    using channel = new Channel(connection);
    channels.add(channel);
    await serveRequests(channel, options).catch(() => {});
    channels.delete(channel);
  }

  async function acceptAll(): Promise<void> {
    for await (const connection of listener) serveConnection(connection);
  }

  acceptAll().catch(() => {});
  return {
    [Symbol.dispose](): void {
      listener.close();
      for (const channel of channels) channel[Symbol.dispose]();
    },
  };
}
