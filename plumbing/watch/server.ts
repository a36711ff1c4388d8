import { decode } from "../base/text.ts";
import type { Scan } from "../scan/scan.ts";
import { childPath } from "../store/tree.ts";
import { Channel } from "./channel.ts";
import type { Answers, Question, SentNode } from "./messages.ts";
import type { Notifier } from "./notifier.ts";
import type { Watcher } from "./watcher.ts";

export interface Served {
  readonly root: string;
  readonly watcher: Pick<Watcher, "scan" | "coverage" | "shares">;
  readonly lookout: Notifier;
  /** False once the root or the socket is no longer the one that the watcher began with. */
  isInPlace(): boolean;
}

function nodeAt(scan: Scan, path: string): SentNode {
  const { node, folders, subtrees } = scan.records.get(path)!;
  const subfolders = subtrees.flatMap((tree, index) =>
    tree ? [[childPath(path, folders[index].name), tree] as const] : []
  );
  return { text: decode(node), subfolders };
}

/** Answers one client until it goes. To decline is to hang up, and the client then scans for itself. */
async function converse(channel: Channel, { root, watcher, lookout, isInPlace }: Served): Promise<void> {
  using subscriptions = new DisposableStack();
  let scan: Scan;
  const answerers: { [Ask in keyof Answers]: (question: Question) => Answers[Ask] | Promise<Answers[Ask]> } = {
    async tree({ outlook }) {
      const { tree, leftAlone, unreadable } = scan = await watcher.scan();
      if (!watcher.shares(outlook!)) throw new Error("The client would find another tree.");
      return { tree, leftAlone, unreadable };
    },
    nodes: ({ paths }) => paths!.map((path) => nodeAt(scan, path)),
    coverage: () => watcher.coverage(),
    ping: () => true,
    changes() {
      let sending: Promise<unknown> | undefined;
      // One message on its way is enough, so a subscriber that has stopped reading costs nothing.
      subscriptions.use(
        lookout.subscribe(() => sending ??= channel.send(true).then(() => sending = undefined, () => {})),
      );
      return true;
    },
  };

  while (true) {
    const question = await channel.receive<Question>();
    if (question.root !== root || !isInPlace()) return;
    await channel.send(await answerers[question.ask](question));
  }
}

/** Answers clients on the socket until disposed. */
export function listen(path: string, served: Served): Disposable {
  const listener = Deno.listen({ transport: "unix", path });
  const channels = new Set<Channel>();

  async function attend(connection: Deno.Conn): Promise<void> {
    using channel = new Channel(connection);
    channels.add(channel);
    await converse(channel, served).catch(() => {});
    channels.delete(channel);
  }

  async function acceptAll(): Promise<void> {
    for await (const connection of listener) attend(connection);
  }

  acceptAll().catch(() => {});
  return {
    [Symbol.dispose](): void {
      listener.close();
      for (const channel of channels) channel[Symbol.dispose]();
    },
  };
}
