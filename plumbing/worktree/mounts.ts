import { dirname } from "node:path";
import { ifPossible, lstat } from "../store/files.ts";

const MOUNT_POINT_FIELD = 4;

/** Linux lists them, which is the only sign of a folder that is bound from the same device. */
function listedMountPoints(): Set<string> {
  const lines = ifPossible(() => Deno.readTextFileSync("/proc/self/mountinfo"))?.trimEnd().split("\n") ?? [];
  const unescaped = (path: string): string =>
    path.replace(/\\([0-7]{3})/g, (_escape, octal) => String.fromCharCode(parseInt(octal, 8)));
  return new Set(lines.map((line) => unescaped(line.split(" ")[MOUNT_POINT_FIELD])));
}

/** For a folder's real path, the top of its mount. A file can be renamed only within one. */
export function mountFinder(): (folder: string) => string {
  const listed = listedMountPoints();
  const known = new Map<string, string>();
  return function mountOf(folder: string): string {
    if (!known.has(folder)) {
      const parent = dirname(folder);
      const isTop = parent === folder || listed.has(folder) || lstat(parent)?.dev !== lstat(folder)?.dev;
      known.set(folder, isTop ? folder : mountOf(parent));
    }
    return known.get(folder)!;
  };
}
