/** Importing any of these doubles gil's start-up time, so each is fetched on first use. */
export function crypto(): typeof import("node:crypto") {
  // deno-lint-ignore no-process-global
  return process.getBuiltinModule("node:crypto");
}

export function zlib(): typeof import("node:zlib") {
  // deno-lint-ignore no-process-global
  return process.getBuiltinModule("node:zlib");
}

export function fs(): typeof import("node:fs") {
  // deno-lint-ignore no-process-global
  return process.getBuiltinModule("node:fs");
}
