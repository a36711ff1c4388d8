import { ifPossible, lstat } from "../base/files.ts";
import { VERSION as CACHE_VERSION } from "../scan/cache-file.ts";

/** Raised whenever a request or a response changes its meaning. Watchers of different versions ignore each other. */
const PROTOCOL_VERSION = 3;

export interface Address {
  readonly socket: string;
  /** Locked by the host that is watching, which also touches it to prove that it has seen every event. */
  readonly marker: string;
}

/** Not taken from the environment, which an agent's host strips before it starts a server. */
export function privateFolder(): string {
  return `/tmp/gil-${Deno.uid()}`;
}

/** Where a project's watcher listens. Undefined unless the folder for that is the user's alone. */
export function addressOf(root: string): Address | undefined {
  if (Deno.build.os !== "linux") return undefined;
  return ifPossible(() => {
    const folder = lstat(privateFolder());
    if (!folder?.isDirectory || folder.uid !== Deno.uid() || (folder.mode! & 0o077) !== 0) return undefined;
    const { dev, ino } = Deno.statSync(root);
    const stem = `${privateFolder()}/${dev}-${ino}-${PROTOCOL_VERSION}.${CACHE_VERSION}`;
    return { socket: `${stem}.socket`, marker: `${stem}.marker` };
  });
}
