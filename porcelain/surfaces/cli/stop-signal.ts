const STOP_SIGNALS: readonly Deno.Signal[] = Deno.build.os === "windows" ? ["SIGINT"] : ["SIGINT", "SIGTERM"];

/** Aborted by Ctrl-C, or by a request to terminate. Neither then ends the process by itself. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of STOP_SIGNALS) Deno.addSignalListener(signal, () => controller.abort());
  return controller.signal;
}
