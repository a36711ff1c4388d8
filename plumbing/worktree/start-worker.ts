/** Starts a worker whose script is beside this file. The build keeps it there, as JavaScript. */
export function startWorker(name: "read-worker" | "list-worker" | "watch-worker"): Worker {
  const extension = import.meta.url.endsWith(".ts") ? "ts" : "js";
  return new Worker(new URL(`./${name}.${extension}`, import.meta.url), { type: "module" });
}
