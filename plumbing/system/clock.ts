import { ifPossible } from "../base/files.ts";

let boot: string | undefined;

/** Different after every restart of the machine, where the system can tell. */
export function bootId(): string {
  return boot ??= ifPossible(() => Deno.readTextFileSync("/proc/sys/kernel/random/boot_id").trim()) ?? "unknown";
}

/** Milliseconds since the machine started. Setting the date does not move it, and all processes share it. */
export function sinceBoot(): number {
  const seconds = ifPossible(() => parseFloat(Deno.readTextFileSync("/proc/uptime"))) ?? Deno.osUptime();
  return Math.round(seconds * 1000);
}
