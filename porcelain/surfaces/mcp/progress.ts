import type { ServerContext } from "@modelcontextprotocol/server";
import type { Progress } from "../../../plumbing/base/progress.ts";
import { escapeControls } from "../../../plumbing/base/text.ts";

const EVERY_MS = 1000;

/** Repeats what a call is doing for as long as it lasts, since a client gives up on one that falls silent. */
export function progressFor({ mcpReq }: ServerContext): { readonly show: Progress } & Disposable {
  const progressToken = mcpReq._meta?.progressToken;
  let [message, progress] = ["Working", 0];
  function notify(): void {
    if (mcpReq.signal.aborted) return;
    const params = { progressToken, progress: ++progress, message };
    // The client may have gone, which the call learns from its signal.
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  }
  const timer = progressToken === undefined ? undefined : setInterval(notify, EVERY_MS);
  return {
    show: (activity) => void (message = escapeControls(activity)),
    [Symbol.dispose]: () => clearInterval(timer),
  };
}
