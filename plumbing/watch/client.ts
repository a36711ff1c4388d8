import { exists } from "../base/files.ts";
import { addressOf } from "./address.ts";
import { Channel } from "./channel.ts";
import type { Answers, Question } from "./messages.ts";
import { outlookOn } from "./scan-context.ts";

/** About what a full scan of a large project takes, so a stopped watcher at worst doubles a command's time. */
export const PATIENCE_MS = 250;

export class WatcherClient implements Disposable {
  constructor(readonly channel: Channel, private readonly root: string, private readonly patienceMs: number) {}

  /** Throws if the watcher declines, ends or is slow. */
  async ask<Ask extends keyof Answers>(ask: Ask, paths?: readonly string[]): Promise<Answers[Ask]> {
    const outlook = ask === "tree" ? outlookOn(this.root) : undefined;
    const timer = setTimeout(() => this[Symbol.dispose](), this.patienceMs);
    try {
      await this.channel.send({ ask, root: this.root, outlook, paths } satisfies Question);
      return await this.channel.receive();
    } finally {
      clearTimeout(timer);
    }
  }

  [Symbol.dispose](): void {
    this.channel[Symbol.dispose]();
  }
}

/** The result of a talk with the project's watcher. Undefined if there is none, or if anything at all goes wrong. */
export async function withWatcher<Result>(
  root: string,
  talk: (watcher: WatcherClient) => Promise<Result>,
  patienceMs: number = PATIENCE_MS,
): Promise<Result | undefined> {
  const path = addressOf(root)?.socket;
  if (!path || !exists(path)) return undefined;
  try {
    using watcher = new WatcherClient(new Channel(await Deno.connect({ transport: "unix", path })), root, patienceMs);
    return await talk(watcher);
  } catch {
    return undefined;
  }
}
