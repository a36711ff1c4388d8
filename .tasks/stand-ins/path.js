/** `node:path`, for the bundle of the frequent commands. */
import portable from "path-browserify";

export const posix = portable;
// deno-lint-ignore no-process-global
const native = Deno.build.os === "windows" ? process.getBuiltinModule("node:path") : portable;
export const { basename, delimiter, dirname, isAbsolute, join, relative, sep } = native;

/** The library would ask `process` for the working folder, which is slower to load than what it stands in for. */
export function resolve(...parts) {
  return parts.some(isAbsolute) ? native.resolve(...parts) : native.resolve(Deno.cwd(), ...parts);
}
