/** Copies a file or folder with its links and times as they are, and returns the copy's path. */
export function copyFolder(from: string, to: string): string {
  // deno-lint-ignore no-process-global
  process.getBuiltinModule("node:fs").cpSync(from, to, {
    recursive: true,
    verbatimSymlinks: true,
    preserveTimestamps: true,
  });
  return to;
}
