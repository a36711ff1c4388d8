const STOP_SIGNALS: readonly Deno.Signal[] = Deno.build.os === "windows" ? ["SIGINT"] : ["SIGINT", "SIGTERM"];
/** A launcher such as npx passes Ctrl-C on, so one press can arrive twice. */
const SAME_PRESS_MS = 500;
export const INTERRUPTED_STATUS = 130;

/** Aborted by Ctrl-C, or by a request to terminate. Only a second Ctrl-C ends the process by itself. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of STOP_SIGNALS) Deno.addSignalListener(signal, () => controller.abort());
  let firstPress: number | undefined;
  Deno.addSignalListener("SIGINT", () => {
    firstPress ??= performance.now();
    if (performance.now() - firstPress > SAME_PRESS_MS) Deno.exit(INTERRUPTED_STATUS);
  });
  return controller.signal;
}
