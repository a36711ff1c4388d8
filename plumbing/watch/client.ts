import { exists } from "../base/files.ts";
import { Channel } from "./channel.ts";
import type { WatcherRequest, WatcherResponses } from "./messages.ts";
import { scanContextOf } from "./scan-context.ts";
import { addressOf } from "./socket-address.ts";

/** About what a full scan of a large project takes, so a stopped watcher at worst doubles a command's time. */
export const TIMEOUT_MS = 250;

export class WatcherClient implements Disposable {
  constructor(readonly channel: Channel, private readonly root: string, private readonly timeoutMs: number) {}

  /** Throws if the watcher declines, ends or is slow. */
  async ask<Ask extends keyof WatcherResponses>(ask: Ask, paths?: readonly string[]): Promise<WatcherResponses[Ask]> {
    const context = ask === "tree" ? scanContextOf(this.root) : undefined;
    const timer = setTimeout(() => this[Symbol.dispose](), this.timeoutMs);
    try {
      await this.channel.send({ ask, root: this.root, context, paths } satisfies WatcherRequest);
      return await this.channel.receive();
    } finally {
      clearTimeout(timer);
    }
  }

  [Symbol.dispose](): void {
    this.channel[Symbol.dispose]();
  }
}

/** The result of `use` on a connection to the project's watcher. Undefined if there is none, or if anything at all goes wrong. */
export async function withWatcher<Result>(
  root: string,
  use: (watcher: WatcherClient) => Promise<Result>,
  timeoutMs: number = TIMEOUT_MS,
): Promise<Result | undefined> {
  const path = addressOf(root)?.socket;
  if (!path || !exists(path)) return undefined;
  try {
    using watcher = new WatcherClient(new Channel(await Deno.connect({ transport: "unix", path })), root, timeoutMs);
    return await use(watcher);
  } catch {
    return undefined;
  }
}
