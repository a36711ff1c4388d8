import { counted, quotePath } from "../../../plumbing/base/text.ts";
import type { Command, Context } from "../../../plumbing/cli/command.ts";
import { openStore } from "../../../plumbing/store/store.ts";
import { withWatcher } from "../../../plumbing/watch/client.ts";
import { hostWatcher } from "../../../plumbing/watch/host.ts";
import type { Coverage, Role } from "../../../plumbing/watch/messages.ts";
import { refuse } from "../../../plumbing/watch/refusals.ts";
import { stopSignal } from "./stop-signal.ts";

/** A person who asks about the watcher can wait for one that is busy. */
const STATUS_TIMEOUT_MS = 3000;

function renderCoverage({ watcher }: { watcher: Coverage | null }): string {
  if (!watcher) return "No watcher answers, so each command scans in full. Start one with: gil watch";
  const summary = `Process ${watcher.process} is watching ${counted(watcher.folders, "folder")}.`;
  if (watcher.recheckedFolders === 0) return summary;
  return `${summary} It has to list ${watcher.recheckedFolders} of them again for each command.`;
}

function renderRole({ role }: Role): string {
  return role === "watching"
    ? "Watching. Stop with Ctrl-C."
    : "Another gil process is watching. This one will take over when it ends.";
}

async function watchUntilStopped(root: string, { args, out }: Context): Promise<void> {
  const ended = Promise.withResolvers<void>();
  stopSignal().addEventListener("abort", () => ended.resolve());

  function announce(role: Role): void {
    if (role.role === "unable") {
      const hint = "Every command works without a watcher, by scanning in full. See with: gil status";
      throw refuse("cannot-watch", `${quotePath(root)} cannot be watched: ${role.cause}.`, hint);
    }
    out.result(role, renderRole);
    out.flush();
  }

  await using _watcher = hostWatcher(root, {
    mostWatches: args.count("max-watches"),
    onRole: (role) => Promise.try(announce, role).catch(ended.reject),
  });
  await ended.promise;
}

function rootOf({ place }: Context): string {
  using store = openStore(place);
  return store.root;
}

export const watch: Command = {
  summary: "Watch the files, so that status, saves and search cost only what changed",
  usage: "[--max-watches N] [--status]",
  example: "gil watch --status",
  flags: {
    "max-watches": { value: "N", help: "Use at most this many inotify watches (default: half of the user's)" },
    status: { help: "Say whether a watcher answers, and start none" },
  },
  async run(context) {
    const root = rootOf(context);
    if (!context.args.has("status")) return await watchUntilStopped(root, context);
    const coverage = await withWatcher(root, (watcher) => watcher.ask("coverage"), STATUS_TIMEOUT_MS);
    context.out.result({ watcher: coverage ?? null }, renderCoverage);
  },
};
