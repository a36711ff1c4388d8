/** Starts a worker whose script is beside a module, by default this one. The build keeps it there, as JavaScript. */
export function startWorker(
  name: "read-worker" | "list-worker" | "watch-worker" | "index-worker",
  beside: string = import.meta.url,
): Worker {
  const extension = import.meta.url.endsWith(".ts") ? "ts" : "js";
  return new Worker(new URL(`./${name}.${extension}`, beside), { type: "module" });
}
