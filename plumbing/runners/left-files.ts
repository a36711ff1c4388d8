/** Reads files that a process left, any of which may be a link, a pipe, or huge. */
import { join } from "node:path";
import { ifPossible, namesIn } from "../base/files.ts";
import { MIB } from "../base/input.ts";
import { decode } from "../base/text.ts";
import type { Reading } from "./adapter.ts";

export const LARGEST_REPORTS = 256 * MIB;

class UnreadableReport extends Error {}

/** A file that `LeftFiles` will not read becomes the reading's problem. */
export function unlessUnreadable(read: () => Reading): Reading {
  try {
    return read();
  } catch (error) {
    if (error instanceof UnreadableReport) return { results: [], problem: error.message };
    throw error;
  }
}

/** The files below one folder. No link is followed, at any depth. */
export class LeftFiles {
  #bytesLeft = LARGEST_REPORTS;

  constructor(private readonly folder: string) {}

  status(path: string): Deno.FileInfo | undefined {
    const parent = path.slice(0, Math.max(0, path.lastIndexOf("/")));
    if (path !== "" && !this.status(parent)?.isDirectory) return undefined;
    return ifPossible(() => Deno.lstatSync(join(this.folder, path)));
  }

  names(path: string): string[] {
    return this.status(path)?.isDirectory ? namesIn(join(this.folder, path)) : [];
  }

  /** Undefined if nothing is there. */
  read(path: string): string | undefined {
    const status = this.status(path);
    if (!status) return undefined;
    if (!status.isFile) throw new UnreadableReport("left a report that is not a regular file");
    if (status.size > this.#bytesLeft) throw new UnreadableReport(`left over ${LARGEST_REPORTS / MIB} MiB of reports`);
    this.#bytesLeft -= status.size;
    const bytes = ifPossible(() => Deno.readFileSync(join(this.folder, path)));
    if (!bytes) throw new UnreadableReport("left a report that cannot be read");
    return decode(bytes);
  }
}
