import { delimiter, isAbsolute, join } from "node:path";
import { exists } from "../base/files.ts";

export function searchPath(): string[] {
  return [...new Set((Deno.env.get("PATH") ?? "/usr/local/bin:/usr/bin:/bin").split(delimiter).filter(Boolean))];
}

export function findCommand(name: string, folders: readonly string[] = searchPath()): string | undefined {
  return folders.filter(isAbsolute).map((folder) => join(folder, name)).find(exists);
}
